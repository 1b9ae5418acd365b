/* The checks of a report that need no state, and so run on the caller's thread. Private to
 * server/census/. */
#pragma once

#include "server/census/census.h"

struct validated_report {
    struct stored_report stored; /* complete but for its channel, its line and its species' names */
    uint64_t *name_hashes;       /* of its species, for names_find() */
    int64_t bytes;               /* about what its species take when they are stored */
};

/* Refuses too many species, and a species or a counter that is given twice. Adds the counters that
 * are not in census.counters to the receipt. All results are in the arena. */
struct problem validate_report(const struct report_log *log, const struct report *report,
                               struct arena *arena, struct receipt *receipt,
                               struct validated_report *validated);
