/* Replaces the figures of one past period, after a retraction: in the samples, in their hour and
 * day, and in each series' first and last times and its peak. Only for the store's thread. */
#pragma once

#include "base/table.h"
#include "server/history/sample.h"

struct amendment {
    struct db *db; /* inside the transaction of amend_write() */
    const struct secret *secret;
    const struct counter_ids *counters;
    struct arena arena;
    struct table series;
};

/* Adds to a series' new figures. */
void amend_add(struct amendment *amendment, const struct sampled_series *series);

/* Writes the new figures of the period that starts at `at`. A series of populations that was not
 * added loses its point, and is deleted if that was its only one. */
void amend_write(struct amendment *amendment, int64_t at, int64_t step);

void amend_free(struct amendment *amendment);
