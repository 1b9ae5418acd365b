/* Counts which addresses meet which of the limits on one address, so that an admin can raise the
 * limits of a shared address, or ban an abusive one.
 *
 * The counts are kept in a table of fixed size, in memory only. When it is crowded, a new entry
 * replaces one that met its limit in the fewest minutes, so addresses that keep meeting a limit
 * outlast any number that met one once. An entry is forgotten a day after its last hit. Any thread
 * may call. Nothing is locked under the table's lock. */
#pragma once

#include "base/types/caller.h"

struct limit_hit {
    const char *address; /* an IPv4 address or an IPv6 /64, as a rule's scope takes it */
    const char *limit;   /* the name of the setting */
    int64_t refusals;
    int64_t minutes;  /* in how many different minutes it was refused */
    int64_t first_at; /* wall time */
    int64_t last_at;
};

struct limit_hit_list {
    struct limit_hit *items;
    size_t count;
};

struct limit_hits;

struct limit_hits *limit_hits_open(void);
void limit_hits_close(struct limit_hits *hits);

/* Counts one refusal. `limit` must be a string constant. */
void limit_hits_add(struct limit_hits *hits, const struct caller *caller, const char *limit);

/* Returns every entry, in the arena: those with the most minutes first, then by refusals. */
struct limit_hit_list limit_hits_list(struct limit_hits *hits, struct instant now,
                                      struct arena *arena);
