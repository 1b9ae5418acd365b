/* The reporters: the peers that have reported lately, with what the rules need to know about their
 * last report. A reporter stays in memory while its report counts or census.min_gap runs. Then it
 * is retired: its last tick is written to disk, and it leaves memory. Only for the store's thread.
 */
#pragma once

#include "base/list.h"
#include "base/pool.h"
#include "db/reports.h"
#include "server/census/totals.h"

struct reporter_state {
    struct last_report last;
    int64_t seen;     /* when `last` came, on the steady clock */
    uint64_t network; /* of the address that it came from: see address_network() */
    uint64_t host;    /* the rest of that address, since one IPv6 network may span countries */
    uint16_t country; /* of that address, or 0 if this run has not looked it up */
    bool holds_slot;  /* it counts towards its network's peers.max_per_address */
    bool present;     /* its report counts in the totals */
};

struct reporter {
    uint64_t handle;
    struct reporter_state state;
    struct contribution *contribution; /* NULL if its report does not count */
    struct link counted;
    struct link recent;
    struct link retiring;
};

/* A zeroed struct has no reporters. */
struct reporters {
    struct pool pool;
    struct table by_handle;
    struct table per_network;      /* how many slots each network's reporters hold */
    struct table per_wide_network; /* the same for each IPv6 /48 */
    struct list counted;           /* those with a contribution, oldest report first */
    struct list recent;            /* those within census.min_gap, oldest report first */
    struct list retiring;          /* those in neither list, which wait to be written to disk */
};

/* Returns the state of a peer whose last report is this one. Its country is left unknown. */
struct reporter_state reporters_state_after(const struct report_row *row,
                                            const struct stored_report *report, int64_t seen);

/* The value of `host` for an address. */
uint64_t reporters_host_of(const struct address *address);

/* Returns NULL if the peer is not in memory. */
struct reporter *reporters_find(const struct reporters *reporters, uint64_t handle);

/* Starts to load into the cache what reporters_add_report() will read. */
void reporters_prefetch(const struct reporters *reporters, uint64_t handle, uint64_t network);

/* Returns the share of its network's vote that a report of this peer gets. A whole IPv6 /48 has one
 * vote. */
uint32_t reporters_vote(const struct reporters *reporters, uint64_t handle, uint64_t network);

/* Removes a retiring reporter from memory. */
void reporters_delete(struct reporters *reporters, struct reporter *reporter);

/* The next three take contributions out of the totals, so the caller holds the totals' lock. */

/* Makes a report the peer's latest, in place of its last. Takes over the contribution. */
void reporters_add_report(struct reporters *reporters, uint64_t handle,
                          const struct reporter_state *state, struct contribution *contribution);

/* Ends the peer's report, if it has one. */
void reporters_add_leaving(struct reporters *reporters, uint64_t handle);

/* Takes the reports that came at or before `stale` out of the totals. Peers whose last report came
 * at or before `gap_over` leave the `recent` list. Both are steady times. Returns whether a report
 * ended. */
bool reporters_expire(struct reporters *reporters, int64_t stale, int64_t gap_over);

/* Frees up to `max` contributions, and returns whether more are left. Afterwards the reporters may
 * only be freed. */
bool reporters_free_some(struct reporters *reporters, size_t max);

/* Neither of these takes contributions out of the totals, so the totals must be freed too. */
void reporters_free(struct reporters *reporters);

/* Returns the position of the oldest report of those that are not retiring, or `otherwise`. */
int64_t reporters_oldest_position(const struct reporters *reporters, int64_t otherwise);
