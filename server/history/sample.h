/* One sample: the totals and the registered peers, summed into every slice that can be asked for
 * (all, a channel, a version line, and both), since minima and maxima do not add up afterwards.
 * Slices are summed one at a time, so memory does not grow with their number. */
#pragma once

#include "server/census/totals.h"
#include "server/history/points.h"
#include "server/history/selection.h"
#include "server/peers/peers.h"

/* census.max_series applies to each group by itself. Otherwise one species' slices would displace
 * the next species. */
enum series_group {
    GROUP_GRAND_TOTALS, /* always kept */
    GROUP_SPECIES,
    GROUP_SPECIES_IN_SLICES,
    GROUP_VERSIONS,
    GROUP_OTHERS_IN_SLICES,
    SERIES_GROUPS,
};

struct sample {
    const struct services *services;
    const struct counter_ids *counters;
    struct selection groups[SERIES_GROUPS];
};

struct sample sample_start(const struct services *services, const struct counter_ids *counters);

/* Both mark the names that they use. If one is not called, its series have a gap at this sample. */
void sample_add_totals(struct sample *sample, const struct totals *totals);
void sample_add_peers(struct sample *sample, const struct headcounts *peers, struct names *names,
                      struct transaction *transaction);

struct sampled_series {
    struct series_key key;
    struct figures figures;
    int64_t priority; /* when census.history_bytes is reached, the lowest are deleted first */
};

/* Visits the series that census.max_series has room for. Call it once. */
void sample_each(struct sample *sample,
                 void (*visit)(void *context, const struct sampled_series *series), void *context);

/* Adds those series to the history, as the period that starts at `at`. */
void sample_write(struct sample *sample, struct db *db, int64_t at);

void sample_free(struct sample *sample);
