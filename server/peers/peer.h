/* One registered peer, as the registry holds it. */
#pragma once

#include "base/types/address.h"
#include "base/types/place.h"
#include "server/index/id_pool.h"

#include <assert.h>

/* A game that registers over both IPv4 and IPv6 has two of these, with the same handle and version
 * group. Each is an item of an id_pool, and is named by its number there. */
struct peer {
    _Alignas(CACHE_LINE) struct address address;
    int64_t expires; /* on the steady clock */
    uint16_t port;
    uint16_t country;
    unsigned cell : PLACE_CELL_BITS;
    unsigned located : 1;     /* the cell came from the address, so a renewal need not look it up */
    unsigned counted : 1;     /* set in exactly one of a handle's peers */
    unsigned has_key : 1;     /* see registry_key() */
    unsigned relay_only : 1;  /* nobody is told its address */
    unsigned has_listing : 1; /* set in at most one of a handle's peers */
    unsigned list_is_stale : 1; /* its few contacts have changed since it last registered */
    uint64_t handle;
    struct version_group *version_group; /* NULL in an item that is free */
    uint32_t near_leaf;                  /* these two belong to the rings */
    uint32_t far_leaf;
    uint32_t older; /* its neighbours in the order of expiry, or 0 */
    uint32_t newer;
};

static_assert(sizeof(struct peer) == CACHE_LINE, "reading a contact must cost one cache miss");

static inline bool peer_is_at(const struct peer *peer, const struct address *address, uint16_t port)
{
    return peer && peer->port == port && address_equal(&peer->address, address);
}
