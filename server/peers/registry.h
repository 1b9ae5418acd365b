/* The registry: who is registered where, and who their contacts are. It is a data structure alone,
 * which tests no rules and writes nothing to disk. One thread at a time.
 *
 * Peers meet if they share a group (groups.h) and an address family, and if their addresses are
 * both private or both public. Such peers stand in two rings: `near` in the order of places, and
 * `far` in the order of a keyed hash. A peer's contacts are its neighbours in both. Being
 * neighbours is mutual, so lists are symmetric. A ring is connected, and the far ring's shortcuts
 * keep every path short.
 *
 * A peer without a key is its endpoint: a new one at the same address and port replaces it. Peers
 * with keys are told apart by their handles alone.
 *
 * A peer is named by its number in `peers`, and 0 stands for none. */
#pragma once

#include "server/peers/endpoints.h"
#include "server/peers/groups.h"
#include "server/peers/key_pages.h"
#include "server/peers/listing_table.h"

enum {
    MAX_CONTACTS = 30,
    FEW_CONTACTS = 20, /* a peer with fewer is told when they change */
};

/* It must not move after registry_init(). */
struct registry {
    struct groups groups;
    struct id_pool peers;
    struct id_index by_handle;
    struct endpoints endpoints;
    uint32_t oldest; /* the ends of the list in the order of expiry */
    uint32_t newest;
    bool has_rings;
    struct id_pool leaves;
    struct ring_order near;
    struct ring_order far;
    struct key_pages keys;
    struct listing_table listings;
    /* While `notes_changes` is set, this gathers the handles of peers with keys that were removed,
     * or whose `list_is_stale` was set. The owner empties it. */
    struct table changed_keys;
    bool notes_changes;
};

/* What a registration asks for. */
struct registry_entry {
    uint64_t handle;
    struct address address;
    uint16_t port;
    struct version_group *version_group; /* which the caller holds */
    struct place place;
    bool located;
    int64_t expires;
    const struct public_key *key; /* or NULL */
    bool relay_only;
    struct span listing; /* packed, or empty */
    /* These two are 0 unless servers share the database. */
    uint16_t rendezvous; /* with a key: the number of the server that has its session */
    uint64_t stamp;      /* see stamps.h */
};

/* No peer has contacts until registry_make_rings(). So a start first puts all the stored peers, and
 * then builds the rings at once, which is much faster. */
void registry_init(struct registry *registry, const struct secret *secret, size_t version_parts);
void registry_make_rings(struct registry *registry);
void registry_free(struct registry *registry);

/* Returns the peer with that number, or NULL for 0. */
static inline struct peer *registry_peer(const struct registry *registry, uint32_t number)
{
    return number ? id_pool_item(&registry->peers, number) : NULL;
}

/* Returns the key of the peer with that number, or NULL if it has none. */
static inline const struct public_key *registry_key(const struct registry *registry,
                                                    uint32_t number)
{
    const struct peer *peer = id_pool_item(&registry->peers, number);
    return peer->has_key ? key_pages_get(&registry->keys, number) : NULL;
}

/* Returns the number of the handle's IPv4 peer, or else of its IPv6 one. Both have the same
 * channel, version and key. */
uint32_t registry_find_any(const struct registry *registry, uint64_t handle);

/* Returns the number of the handle's IPv4 or IPv6 peer. */
uint32_t registry_find(const struct registry *registry, uint64_t handle, bool ipv4);

/* Starts to load what registry_find() and registry_put() will read for the entry into the cache. */
void registry_prefetch(const struct registry *registry, const struct registry_entry *entry);

/* Adds, renews or moves a peer, and returns its number. `current` is what registry_find() gives for
 * the entry's handle and family. Unless it has a key, another peer without one at the same endpoint
 * is removed. */
uint32_t registry_put(struct registry *registry, uint32_t current,
                      const struct registry_entry *entry);

/* Removes one peer. Does nothing for 0. */
void registry_discard(struct registry *registry, uint32_t number);

/* Removes both of a handle's peers. Returns whether it had any. */
bool registry_remove(struct registry *registry, uint64_t handle);

/* Removes up to `max` peers whose leases have ended. Returns whether more are left. */
bool registry_expire(struct registry *registry, int64_t steady, size_t max);

/* Returns an upper estimate of the memory that the peers and their groups take. */
int64_t registry_bytes(const struct registry *registry);

/* Starts to load the peer's places in the rings into the cache. */
void registry_prefetch_contacts(const struct registry *registry, uint32_t peer);

/* Fills `contacts` with their numbers, and returns how many there are. */
size_t registry_contacts(const struct registry *registry, uint32_t peer,
                         uint32_t contacts[MAX_CONTACTS]);
