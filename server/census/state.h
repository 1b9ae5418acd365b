/* The inside of the census, for its own files. Only the store's thread changes it. */
#pragma once

#include "server/census/census.h"
#include "server/census/reporters.h"
#include "server/rules/rules.h"

#include <pthread.h>

#define FORGET_AFTER (30 * DAY)
/* How long a sample can be taken again: while the other samples of its hour are surely kept. */
#define RECOMPUTABLE_FOR (13 * DAY)

enum {
    /* What a stored report costs beside its world. */
    REPORT_ROW_BYTES = 48,
};

struct census {
    const struct services *services;
    struct peers *peers;
    struct names names;
    struct counter_ids counters;
    struct reporters reporters;
    struct buffer packed; /* the report that is being written */

    int64_t end;               /* the position of the next report */
    struct census_marks marks; /* as they are on disk */
    int64_t period;            /* the start of the time that the next sample is for */
    uint64_t exclusions;       /* the fingerprint of the rules that the totals were counted under */
    bool recount_wanted;
    bool samples_outdated;
    struct {
        int64_t recompute;
        int64_t sample;
        int64_t retire;
        int64_t sweep;
        int64_t prune;
    } due; /* on the steady clock */

    pthread_mutex_t lock; /* held to change the totals, and by other threads to read them */
    struct totals totals;
};

/* The standing of a peer whose last report is this one. */
struct reporter_state census_state(const struct report_row *row, const struct stored_report *stored,
                                   int64_t seen);

/* Drops what is past its time, a little at once. Returns whether more is due. */
bool census_retain(struct census *census, struct instant now);

/* How long a report counts. */
static inline int64_t census_fresh_for(const struct settings *settings)
{
    return settings->census.stale_after ? MIN(settings->census.stale_after, FORGET_AFTER)
                                        : FORGET_AFTER;
}

/* A stored report with its line. Fails the transaction, and returns false, if it is damaged. */
bool census_read_stored_report(struct census *census, struct db *db, const struct report_row *row,
                               struct arena *arena, struct stored_report *stored);

/* Builds the reporters and the totals afresh from the stored reports. On a problem, the old ones
 * stay. */
struct problem census_recount(struct census *census, struct instant now);

/* Takes the oldest outdated sample again, if there is one. */
struct problem census_recompute_sample(struct census *census);
