/* The inside of the census, for its own files. Only the store's thread changes it. */
#pragma once

#include "server/census/census.h"
#include "server/census/reporters.h"

#include <pthread.h>

#define FORGET_AFTER (30 * DAY)

enum {
    /* What a stored report costs beside its world. */
    REPORT_ROW_BYTES = 48,
};

struct census {
    const struct parts *parts;
    struct peers *peers;
    struct names names;
    struct counter_ids counters;
    struct reporters reporters;

    int64_t end;               /* the position of the next report */
    struct census_marks marks; /* as they are on disk */
    int64_t period;            /* the start of the time that the next sample is for */
    struct {
        int64_t sample;
        int64_t retire;
        int64_t sweep;
        int64_t prune;
    } due; /* on the steady clock */

    pthread_mutex_t lock; /* held to change the totals, and by other threads to read them */
    struct totals totals;
};

/* The standing of a peer whose last report is this one. */
struct standing census_standing(const struct report_row *row, const struct world *world,
                                int64_t seen);

/* Drops what is past its time, a little at once. Returns whether more is due. */
bool census_retain(struct census *census, struct instant now);
