/* How a request reaches its URL: through which proxy, trusting which certificates, and which
 * redirects it follows. Only client/net/ uses this. */
#pragma once

#include "base/arena.h"
#include "base/problem.h"
#include "client/net/address_certificate.h"

#include <curl/curl.h>
#include <stdbool.h>

/* A zeroed route is ready for use. It keeps the system's proxy for the last origin, because finding
 * that may be slow. */
struct route {
    struct arena arena;
    const char *origin;
    const char *proxy;
    struct address_certificate certificate;
};

/* Sets the handle's URL, proxy and certificates. Loopback addresses go direct. Others use the proxy
 * that the environment names, or else the system's. SSL_CERT_FILE and SSL_CERT_DIR take the place
 * of the system's certificates. The route must outlast the transfer. */
void route_apply(struct route *route, CURL *handle, const char *url);
void route_free(struct route *route);

/* Returns why the last transfer failed if libcurl does not know, and otherwise NULL. */
const char *route_failure(const struct route *route);

/* Decides on the redirect that the handle got from `url`, with the status `status`. It returns the
 * new URL in `next`, in the arena, or else a problem that names it. A request with a body follows
 * only 307 and 308, and none goes from HTTPS to HTTP. The problem is PROBLEM_UNAVAILABLE, because
 * the server has not seen the request: a hotel's sign-in page redirects too. */
struct problem route_redirect(struct arena *arena, CURL *handle, const char *url, long status,
                              bool has_body, const char **next);

/* Returns whether two URLs have the same host, whatever their schemes and ports. */
bool route_same_host(const char *url, const char *other);
