/* Who is registered where, and who their contacts are. It decides nothing and stores nothing. One
 * thread at a time.
 *
 * A group keeps each family in two rings: `near` in the order of places, and `far` in the order of
 * a keyed hash. A peer's contacts are its neighbours in both. Being neighbours is mutual, so lists
 * are symmetric. A ring is connected, and the far ring's shortcuts keep every path short. */
#pragma once

#include "base/list.h"
#include "base/pool.h"
#include "base/types/address.h"
#include "base/types/place.h"
#include "server/peers/groups.h"

enum {
    MAX_CONTACTS = 30,
};

/* One endpoint. An id that has both families has two, which share their version group. */
struct peer {
    struct address address;
    int64_t expires; /* on the steady clock */
    uint16_t port;
    uint16_t country;
    unsigned cell : PLACE_CELL_BITS;
    unsigned located : 1; /* the cell came from the address, so a renewal need not look it up */
    unsigned counted : 1; /* set in exactly one of an id's endpoints */
    uint64_t handle;
    struct version_group *version_group;
    struct ring_node near;
    struct ring_node far;
    struct link by_expiry;
};

struct registry {
    struct groups groups;
    struct pool peers;
    struct table by_handle[2]; /* IPv6, then IPv4 */
    struct table by_endpoint;  /* by the keyed hash of address and port */
    struct table per_network;
    struct list by_expiry;
    bool has_rings;
};

/* What a registration asks for. */
struct registry_entry {
    uint64_t handle;
    struct address address;
    uint16_t port;
    const struct name *channel;
    const struct version *version;
    struct place place;
    bool located;
    int64_t expires;
};

/* Nobody has contacts until registry_make_rings(), which inserts a million peers much sooner than
 * they could be inserted one by one. */
void registry_init(struct registry *registry, const struct secret *secret, size_t version_parts);
void registry_make_rings(struct registry *registry);
void registry_free(struct registry *registry);

struct peer *registry_find(const struct registry *registry, uint64_t handle, bool ipv4);

/* Starts to fetch what registry_find() will read for the entry. */
void registry_prefetch(const struct registry *registry, const struct registry_entry *entry);

/* In these, `current` is what registry_find() gives for the entry's handle and family. */

/* Whether the entry would have other neighbours than `current` has. */
bool registry_is_move(const struct registry *registry, const struct peer *current,
                      const struct registry_entry *entry);
/* How many peers the entry's network has, or -1 if the entry takes the place of one. */
int64_t registry_peers_on_network(const struct registry *registry, const struct peer *current,
                                  const struct registry_entry *entry);
/* Adds, renews or moves. Another id on the same endpoint is removed. */
struct peer *registry_put(struct registry *registry, struct peer *current,
                          const struct registry_entry *entry);

/* Returns whether the id was there. */
bool registry_remove(struct registry *registry, uint64_t handle);

/* Removes up to `max` peers whose lease is over. Returns whether more are left. */
bool registry_expire(struct registry *registry, int64_t steady, size_t max);

size_t registry_contacts(const struct peer *peer, const struct peer *contacts[MAX_CONTACTS]);
