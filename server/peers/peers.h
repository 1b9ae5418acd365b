/* Registration: peers say where they are, and learn of others near them. Any thread may call.
 *
 * The registry lives in memory and is written behind every second, so a crash costs at most the
 * last second's calls, which the peers repeat anyway. */
#pragma once

#include "base/types/caller.h"
#include "base/types/version.h"
#include "server/rules/rules.h"
#include "server/services.h"
#include "server/types/slice.h"

struct peers;

struct registration {
    struct uuid id;
    struct version version;
    uint16_t port;
    struct name channel;             /* optional */
    const struct position *location; /* optional: counts where the address cannot be placed */
};

struct contact {
    struct address address;
    uint16_t port;
    int64_t expires; /* wall time */
};

struct lease {
    struct address address;
    uint64_t handle;
    int64_t count;
    int64_t renew_in; /* seconds */
    int64_t expires_in;
    ARRAY_OF(struct contact) contacts;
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

/* Takes up the leases that are still running. */
struct problem peers_open(const struct services *services, struct rules *rules,
                          struct peers **peers);
/* After the store has stopped. */
void peers_close(struct peers *peers);

/* Writes the journal, and removes the peers whose leases have ended. */
periodic_task peers_tick;

/* Registers or renews. The contacts go into the arena. A peer that must first be reached gets a
 * lease with no time and no contacts, and is listed as soon as it has been. */
struct problem peers_register(struct peers *peers, const struct registration *registration,
                              const struct caller *caller, struct arena *arena,
                              struct lease *lease);

void peers_leave(struct peers *peers, const struct uuid *id);

/* The channel and version under which an id is registered. False if it is not. */
bool peers_identify(struct peers *peers, const struct uuid *id, struct instant now,
                    struct arena *arena, struct name *channel, struct version *version);

int64_t peers_count(struct peers *peers, const struct slice *slice, struct instant now);

/* In no set order. */
struct headcounts peers_headcounts(struct peers *peers, const struct slice *slice,
                                   struct instant now, struct arena *arena);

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
    int64_t total; /* that fit, skipped or not */
};

/* For admins. It looks at every peer: not for a network thread. */
struct peer_matches peers_search(struct peers *peers, const struct peer_search *search,
                                 struct instant now, struct arena *arena);
