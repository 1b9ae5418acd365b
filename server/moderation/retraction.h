/* Removing a cheat's kept reports, so that the totals, the history and the records become what they
 * would have been without them. */
#pragma once

#include "server/reports/report_log.h"

enum {
    RETRACTED_MAX_ADDRESSES = 100, /* that a result lists */
};

/* Selects the reports that fit every member that is given. */
struct retraction {
    const struct address_range *range;
    const uint64_t *peer;
    const int64_t *since;
    bool preview; /* changes nothing */
};

struct retracted_species {
    const char *name;
    int64_t reports;
    int64_t peak; /* its largest population in one of them */
};

struct retracted {
    bool preview;
    int64_t reports;
    int64_t peers;
    int64_t samples;         /* how many are recomputed */
    int64_t effective_since; /* the history before this stays as it is */
    const int64_t *first_at; /* NULL with no reports */
    const int64_t *last_at;
    ARRAY_OF(struct retracted_species) species; /* the hundred with the highest peaks */
    ARRAY_OF(struct address_range) addresses;   /* the first hundred; for IPv6, each is a /64 */
};

/* Removes the matching reports, or only describes them. It reads every kept report, and returns
 * once the history has been recomputed. For a worker, whose read transaction it ends and begins
 * anew. */
struct problem moderation_retract(const struct report_log *log, struct db *reader,
                                  const struct retraction *retraction, struct arena *arena,
                                  struct retracted *retracted);
