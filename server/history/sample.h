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
    struct table sums;
};

/* Both mark the names that they use. If one is not called, its series have a gap at this sample. */
void sample_add_totals(struct sample *sample, const struct totals *totals);
void sample_add_peers(struct sample *sample, const struct headcounts *peers, struct names *names,
                      struct transaction *transaction);

struct sampled_series {
    struct series_key key;
    struct figures figures;
};

struct sampled_list {
    struct sampled_series *items;
    size_t count;
};

/* Ranks the series, and returns those within census.max_series, in the sample's arena. */
struct sampled_list sample_finish(struct sample *sample);

/* Finishes the sample, and adds it to the history as the period that starts at `at`. */
void sample_write(struct sample *sample, struct db *db, int64_t at);

void sample_free(struct sample *sample);
