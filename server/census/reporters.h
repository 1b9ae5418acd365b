/* The peers that have reported lately. One stays while its report counts or census.min_gap runs.
 * Then it retires: its tick goes to disk, and it leaves memory. For the store's thread. */
#pragma once

#include "base/list.h"
#include "base/pool.h"
#include "db/reports.h"
#include "server/census/totals.h"

/* What the rules look at. It changes as soon as a report is written, so that the next in the same
 * transaction sees it, and is put back if that transaction fails. */
struct reporter_state {
    struct last_report last;
    int64_t seen; /* when `last` came, on the steady clock */
    uint64_t network;
    uint64_t host;    /* the rest of the address: one IPv6 network may lie in several countries */
    uint16_t country; /* of that address, or 0 until this run has looked it up */
    bool holds_slot;  /* one of its network's peers.max_per_address */
    bool present;     /* its report counts, or will once it is committed */
};

struct reporter {
    uint64_t handle;
    struct reporter_state state;
    struct contribution *contribution;
    struct link counted;
    struct link recent;
    struct link retiring;
};

struct reporters {
    struct pool pool;
    struct table by_handle;
    struct table per_network;
    struct list counted; /* with a share, oldest first */
    struct list recent;  /* within census.min_gap, oldest first */
    struct list retiring;
};

struct reporter *reporters_find(const struct reporters *reporters, uint64_t handle);
/* Starts to fetch what finding the peer and setting its standing will read. */
void reporters_prefetch(const struct reporters *reporters, uint64_t handle, uint64_t network);
struct reporter *reporters_add(struct reporters *reporters, uint64_t handle);
void reporters_delete(struct reporters *reporters, struct reporter *reporter);
void reporters_set_state(struct reporters *reporters, struct reporter *reporter,
                         const struct reporter_state *state);

/* The rest change the totals. */

/* Makes the share the reporter's, in place of its last. NULL is for one that leaves. */
void reporters_set_contribution(struct reporters *reporters, struct reporter *reporter,
                                struct contribution *contribution);

/* Ends the reports seen up to `stale`, and the gaps of those seen up to `rested`. */
void reporters_expire(struct reporters *reporters, int64_t stale, int64_t rested);

/* Only along with the totals, from which it takes no share out. */
void reporters_free(struct reporters *reporters);

/* The position of the oldest report of those that are not retiring, or `otherwise`. */
int64_t reporters_oldest_position(const struct reporters *reporters, int64_t otherwise);
