/* Peers: running games register where they listen, and are given contacts near them.
 *
 * A registration is a lease, which ends unless the peer renews it. It is tested against the rules
 * and applied to the registry (registry.h) on the caller's thread, under one lock, and never waits
 * for the disk. The store's thread appends the changes to the journal (lease_journal.h) within a
 * second. So a crash loses at most the last second's calls, which the peers repeat anyway. Where a
 * rule asks for it, the prober (prober.h) first checks that a peer accepts connections.
 *
 * A peer with a key can open a session and links (server/links/), for which keys.h answers. A peer
 * with a listing is in the server list (server/server_list/).
 *
 * Any thread may call these functions, unless their comment says otherwise. */
#pragma once

#include "base/types/caller.h"
#include "base/types/public_key.h"
#include "base/types/version.h"
#include "server/peers/server_listing.h"
#include "server/rules/rules.h"
#include "server/services.h"
#include "server/types/slice.h"

struct peers;

struct registration {
    struct uuid id;
    struct version version;
    uint16_t port;
    struct name channel;             /* optional */
    const struct position *location; /* optional: used if the address cannot be located */
    const struct public_key *key;    /* optional */
    bool relay_only;
    const struct server_listing *listing; /* optional */
};

struct contact {
    struct address address; /* 0.0.0.0 and port 0 if the contact is relay only */
    uint16_t port;
    int64_t expires; /* wall time */
    /* These are NULL unless both the caller and the contact have a key. */
    const uint64_t *handle;
    const struct public_key *key;
    const char *rendezvous; /* see rendezvous_add_to_lease() */
    uint16_t rendezvous_number;
};

struct numbered_rendezvous {
    int64_t number;
    const char *address;
};

struct rendezvous_list {
    ARRAY_OF(struct numbered_rendezvous) servers;
};

struct lease {
    struct address address;
    uint64_t handle;
    int64_t count;
    int64_t renew_in; /* seconds */
    int64_t expires_in;
    ARRAY_OF(struct contact) contacts;
    /* See rendezvous_add_to_lease(). */
    const char *rendezvous;
    const struct public_key *rendezvous_key;
    const uint8_t *rendezvous_ticket;
    uint16_t rendezvous_number;            /* 0 unless servers share the database */
    const struct rendezvous_list *cluster; /* likewise NULL */
};

/* The peers of one channel and exact version in one country. */
struct headcount {
    struct name channel;
    struct version version;
    uint16_t country;
    int64_t peers;
};

struct headcounts {
    struct headcount *items;
    size_t count;
};

/* Loads the leases that have not ended. Closes after the store has stopped. */
struct problem peers_open(const struct services *services, struct rules *rules,
                          struct peers **peers);
void peers_close(struct peers *peers);

/* Writes the journal, and removes the peers whose leases have ended. */
periodic_task peers_tick;

/* Registers or renews. The contacts go into the arena. A peer that must first be probed gets a
 * lease of 0 seconds with no contacts, and is registered as soon as the probe succeeds. */
struct problem peers_register(struct peers *peers, const struct registration *registration,
                              const struct caller *caller, struct arena *arena,
                              struct lease *lease);

/* Ends the id's lease, if it has one. */
void peers_leave(struct peers *peers, const struct uuid *id);

/* Finds the channel and version under which an id is registered. Returns false if it is not. */
bool peers_identify(struct peers *peers, const struct uuid *id, struct instant now,
                    struct arena *arena, struct name *channel, struct version *version);

/* Returns how many peers are in the slice. An id with both IPv4 and IPv6 counts once. */
int64_t peers_count(struct peers *peers, const struct slice *slice, struct instant now);

/* Returns the same count by version and country, in the arena and in no set order. All channels are
 * added up unless the slice names one, so it costs the same however many there are. */
struct headcounts peers_by_version(struct peers *peers, const struct slice *slice,
                                   struct instant now, struct arena *arena);

/* Gives the names of the `max` channels with most peers, largest first, and returns how many. */
size_t peers_channels(struct peers *peers, struct instant now, struct arena *arena,
                      const char **channels, size_t max);

/* Like peers_by_version(), but each channel is counted apart. It visits every channel, so it is for
 * a sample of the history, and not for a page. */
struct headcounts peers_headcounts(struct peers *peers, const struct slice *slice,
                                   struct instant now, struct arena *arena);

struct listed_server {
    uint64_t handle;
    struct server_listing listing;
    const struct public_key *key;  /* or NULL */
    const struct address *address; /* this and the port are NULL if the peer is relay only */
    const uint16_t *port;
    struct name channel;
    struct version version;
    struct place place;
};

/* Returns the handles whose listings have come, changed or ended since the last call, as the keys
 * of a table that the caller frees. */
struct table peers_take_changed_listings(struct peers *peers, struct instant now);

/* Copies a peer with its listing into the arena. Returns false if it has none. */
bool peers_find_server(struct peers *peers, uint64_t handle, struct arena *arena,
                       struct listed_server *server);

/* A member that is not given selects all. */
struct peer_search {
    struct slice slice;
    const uint64_t *handle;
    const struct address_range *range;
    int64_t skip;
    int64_t max;
};

struct listed_peer {
    uint64_t handle;
    struct address address;
    uint16_t port;
    struct name channel;
    struct version version;
    uint16_t country;
    int64_t expires; /* wall time */
};

struct peer_matches {
    ARRAY_OF(struct listed_peer) peers;
    int64_t total; /* all that match, including those before and after the page */
};

/* Returns a page of the peers that match, for admins. It looks at every peer, so it is not for a
 * network thread, but registrations go on meanwhile. */
struct peer_matches peers_search(struct peers *peers, const struct peer_search *search,
                                 struct instant now, struct arena *arena);
