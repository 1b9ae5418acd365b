/* The system's settings for reaching the internet. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

/* Parses a URL's host, such as 192.0.2.1 or [2001:db8::1]. Returns the length of the address in
 * `bytes`, or 0 if the host is a name. */
size_t network_parse_address(const char *host, uint8_t bytes[static 16]);

/* Returns the path of the file of trusted certificates, wherever the distribution keeps it. Returns
 * NULL if there is none, and on Windows, whose TLS has its own store. */
const char *network_ca_bundle(void);

/* Returns the proxy for the URL, whose host is `host`, as "host:port" in the arena, or NULL for
 * none. Only Windows has such a setting apart from the environment. It may block to fetch a script.
 */
const char *network_proxy(struct arena *arena, const char *url, const char *host);
