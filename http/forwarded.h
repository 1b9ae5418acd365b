/* Finds the caller's address behind reverse proxies. Any thread. */
#pragma once

#include "http/options.h"

bool forwarded_trusts(struct trusted_proxies proxies, const struct address *address);

/* Returns the rightmost entry of X-Forwarded-For that is not itself a trusted proxy. Returns the
 * socket's address instead if that is not a trusted proxy, if there is no such entry, or if the
 * entry is not an address. `header` may be NULL. */
struct address forwarded_client(struct trusted_proxies proxies, const struct address *socket,
                                const char *header);

/* Whether the `client` that forwarded_client() found wrote part of the header itself, as a proxy
 * that is not trusted does. */
bool forwarded_is_relayed(struct trusted_proxies proxies, const struct address *socket,
                          const char *header, const struct address *client);
