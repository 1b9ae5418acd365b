/* The system's settings for reaching the internet. */
#pragma once

#include "base/arena.h"

/* Returns the path of the file of trusted certificates, wherever the distribution keeps it. Returns
 * NULL if there is none, and on Windows, whose TLS has its own store. */
const char *network_ca_bundle(void);

/* Returns the proxy for the URL, whose host is `host`, as "host:port" in the arena, or NULL for
 * none. Only Windows has such a setting apart from the environment. It may block to fetch a script.
 */
const char *network_proxy(struct arena *arena, const char *url, const char *host);
