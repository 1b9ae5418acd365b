/* One sample: the totals and the registered peers, summed into every slice that can be asked for
 * (all, a channel, a version line, and both), since minima and maxima do not add up afterwards. */
#pragma once

#include "server/census/totals.h"
#include "server/history/points.h"
#include "server/peers/peers.h"

struct sample {
    const struct services *services;
    const struct counter_ids *counters;
    struct arena arena;
    struct table entries;
};

/* Both mark the names that they use. A kind of series that is not added gets a gap. */
void sample_add_totals(struct sample *sample, const struct totals *totals);
void sample_add_peers(struct sample *sample, const struct headcounts *peers, struct names *names,
                      struct transaction *transaction);

struct reading {
    struct series_key key;
    struct figures figures;
};

struct readings {
    struct reading *items;
    size_t count;
};

/* Ranks the series, and gives those that census.max_series has room for, in the sample's arena. */
struct readings sample_finish(struct sample *sample);

/* Finishes it, and adds it to the history as the period that starts at `at`. */
void sample_write(struct sample *sample, struct db *db, int64_t at);

void sample_free(struct sample *sample);
