#include "client/net/route.h"

#include "base/os/network.h"
#include "base/os/system.h"
#include "base/text/span.h"

#include <string.h>

/* Returns a part of `reference`, which may be relative to `url`, or of `url` if it is NULL. Returns
 * "" if either is invalid. */
static const char *url_part(struct arena *arena, const char *url, const char *reference,
                            CURLUPart part)
{
    CURLU *parsed = curl_url();
    char *text = NULL;
    if (curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
        (!reference || curl_url_set(parsed, CURLUPART_URL, reference, 0) == CURLUE_OK))
        curl_url_get(parsed, part, &text, 0);
    const char *copy = arena_text(arena, text ? text : "");
    curl_free(text);
    curl_url_cleanup(parsed);
    return copy;
}

/* libcurl has written the address in its usual form. The unspecified ones reach this machine too.
 */
static bool is_loopback(const char *host)
{
    struct span name = span_of(host);
    name.length -= name.length && name.data[name.length - 1] == '.';
    const size_t tail = MIN(name.length, strlen(".localhost"));
    return span_is(name, "localhost") ||
           span_is((struct span){name.data + name.length - tail, tail}, ".localhost") ||
           span_is(name, "0.0.0.0") || span_is(name, "[::]") || span_is(name, "[::1]") ||
           (!host[strspn(host, "0123456789.")] && span_skip(&name, "127.")) ||
           span_skip(&name, "[::ffff:127.");
}

/* libcurl reads these by itself. */
static bool environment_names_proxy(struct arena *arena, const char *scheme)
{
    return environment_get(arena, arena_format(arena, "%s_proxy", scheme)) ||
           environment_get(arena, "all_proxy");
}

/* Returns "" to go direct, and NULL to leave it to libcurl. */
static const char *find_proxy(struct arena *arena, const char *url, const char *scheme,
                              const char *host)
{
    if (is_loopback(host))
        return "";
    return environment_names_proxy(arena, scheme) ? NULL : network_proxy(arena, url, host);
}

static void set_certificates(struct arena *arena, CURL *handle)
{
    const curl_version_info_data *library = curl_version_info(CURLVERSION_NOW);
    const char *file = environment_get(arena, "SSL_CERT_FILE");
    const char *folder = environment_get(arena, "SSL_CERT_DIR");
    /* Only a libcurl that is linked into a player's build knows of no certificates. */
    if (!file || !file[0])
        file = library->cainfo || library->capath ? NULL : network_ca_bundle();
    if (file) {
        curl_easy_setopt(handle, CURLOPT_CAINFO, file);
        curl_easy_setopt(handle, CURLOPT_PROXY_CAINFO, file);
    }
    if (folder && folder[0])
        curl_easy_setopt(handle, CURLOPT_CAPATH, folder);
    /* Otherwise Schannel refuses a certificate whose list of revocations it cannot reach. */
    curl_easy_setopt(handle, CURLOPT_SSL_OPTIONS, (long)CURLSSLOPT_REVOKE_BEST_EFFORT);
}

void route_apply(struct route *route, CURL *handle, const char *url)
{
    struct arena arena = {0};
    const char *scheme = url_part(&arena, url, NULL, CURLUPART_SCHEME);
    const char *host = url_part(&arena, url, NULL, CURLUPART_HOST);
    const char *origin = arena_format(&arena, "%s://%s", scheme, host);
    if (!route->origin || strcmp(route->origin, origin) != 0) {
        arena_free(&route->arena);
        route->origin = arena_text(&route->arena, origin);
        route->proxy = find_proxy(&route->arena, url, scheme, host);
    }
    curl_easy_setopt(handle, CURLOPT_URL, url);
    curl_easy_setopt(handle, CURLOPT_PROXY, route->proxy);
    set_certificates(&arena, handle);
    route->certificate.refused = false;
    if (strcmp(scheme, "https") == 0)
        address_certificate_allow(&route->certificate, handle, host);
    arena_free(&arena);
}

const char *route_failure(const struct route *route)
{
    return route->certificate.refused ? "its certificate does not list its address" : NULL;
}

void route_free(struct route *route)
{
    arena_free(&route->arena);
}

struct problem route_redirect(struct arena *arena, CURL *handle, const char *url, long status,
                              bool has_body, const char **next)
{
    struct curl_header *location;
    if (curl_easy_header(handle, "Location", 0, CURLH_HEADER, -1, &location) != CURLHE_OK)
        return problem_of(PROBLEM_UNAVAILABLE,
                          "%.300s answered with the status %ld, and no Location", url, status);
    *next = url_part(arena, url, location->value, CURLUPART_URL);
    const char *scheme = url_part(arena, *next, NULL, CURLUPART_SCHEME);
    const bool was_secure = strcmp(url_part(arena, url, NULL, CURLUPART_SCHEME), "https") == 0;
    const char *refusal = NULL;
    if (strcmp(scheme, "https") != 0 && strcmp(scheme, "http") != 0)
        refusal = "that is no HTTP address";
    else if (was_secure && strcmp(scheme, "http") == 0)
        refusal = "it leads from HTTPS to HTTP";
    else if (has_body && status != 307 && status != 308)
        refusal = "only 307 and 308 keep a request's body. Give the server's new address";
    if (!refusal)
        return NO_PROBLEM;
    return problem_of(PROBLEM_UNAVAILABLE,
                      "%.200s redirects with the status %ld to %.250s, which is not followed: %s",
                      url, status, (*next)[0] ? *next : location->value, refusal);
}

bool route_same_host(const char *url, const char *other)
{
    struct arena arena = {0};
    const bool same = span_is(span_of(url_part(&arena, url, NULL, CURLUPART_HOST)),
                              url_part(&arena, other, NULL, CURLUPART_HOST));
    arena_free(&arena);
    return same;
}
