/* How limits group addresses. The unit is address_network(): one IPv4 address, or one IPv6 /64. A
 * single IPv6 customer can own a whole /48, which has 65,536 of those, so each /48 also has a limit
 * of its own. */
#pragma once

#include "base/types/address.h"

enum {
    WIDE_NETWORK_FACTOR = 8, /* a /48 may use this many times what one of its /64s may */
};

/* Returns the words with which a refusal names those whom it counted together. */
static inline const char *network_words(const struct address *address)
{
    return address_is_ipv4(address) ? "this address" : "this address, or the IPv6 range around it,";
}

/* Whether a key from address_network() is that of an IPv4 address. */
static inline bool network_is_ipv4(uint64_t network)
{
    return network >> 32 == UINT32_MAX;
}

/* Returns a key for the /48 around an IPv6 network. An IPv4 network is returned as it is. */
static inline uint64_t network_widen(uint64_t network)
{
    return network | (network_is_ipv4(network) ? 0 : 0xffff);
}

static inline uint64_t network_wide(const struct address *address)
{
    return network_widen(address_network(address));
}
