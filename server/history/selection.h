/* Chooses the series of one sample that census.max_series has room for, while holding at most twice
 * that many in memory. Private to server/history/. */
#pragma once

#include "db/series.h"

/* One series' part of a sample. */
struct series_sum {
    struct series_key key;
    uint64_t population;
    uint64_t peers;
    uint64_t support; /* see NETWORK_VOTE */
    uint64_t rank;
    uint64_t counters[]; /* in the order of census.counters */
};

/* Set `max` and `sum_size`, and zero the rest. */
struct selection {
    size_t max;      /* 0 for no limit */
    size_t sum_size; /* with its counters */
    struct series_sum **sums;
    size_t count;
    size_t capacity;
    bool left_out[SERIES_KINDS]; /* whether a series of that kind has been dropped */
    bool is_full;                /* then the first `max` sums are in order */
};

/* Copies the sum, unless `max` others are known to have more support. */
void selection_offer(struct selection *selection, const struct series_sum *sum);

/* Leaves only the chosen ones in `sums`. */
void selection_finish(struct selection *selection);

void selection_free(struct selection *selection);

/* Orders two keys by kind, channel and line. */
int selection_order_slices(const struct series_key *a, const struct series_key *b);
