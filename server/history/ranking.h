/* Every species of a slice, living or not: its live figures beside its history. For a worker. */
#pragma once

#include "server/census/census.h"
#include "server/history/timeline.h"

enum {
    /* Of species that are no longer alive, those that had the most peers are listed. */
    MAX_RANKED = 20000,
};

struct ranked_species {
    struct name name;
    /* Live, and within the slice's country. Equal populations share a rank, and none has 0. */
    int64_t population;
    int64_t peers;
    int64_t rank;
    /* The rest are of all countries. */
    int64_t everywhere; /* the live population: extinct at 0 */
    int64_t first_seen;
    int64_t last_seen;
    int64_t peak;
    int64_t peak_at;
    struct series_row series; /* its id is 0 before the first sample */
};

struct species_ranking {
    ARRAY_OF(struct ranked_species) species; /* the living by size, then the last seen first */
    int64_t living;
    int64_t total;
    int64_t total_everywhere;
    int64_t peers;
};

/* `timeline` is that of the slice's population. Its range plays no part. */
struct species_ranking ranking_read(struct census *census, const struct timeline *timeline,
                                    const struct slice *slice);

/* NULL if it is not there. */
const struct ranked_species *ranking_find(const struct species_ranking *ranking,
                                          const struct name *name);

/* A population at the two ends of a range. */
struct population_change {
    bool known;
    int64_t before;
    int64_t after;
};

/* From the timeline's first step with data, to `live` or, if that is negative, to its last. */
struct population_change ranking_change(const struct timeline *timeline,
                                        const struct series_row *series, int64_t live);
