/* Putting new figures in the place of one past period's: in the samples, in their hour and day, and
 * in each series' first and last times and its record. For the store's thread. */
#pragma once

#include "base/table.h"
#include "server/history/points.h"

struct amendment {
    struct db *db; /* inside a transaction */
    const struct secret *secret;
    const struct counter_ids *counters;
    struct arena arena;
    struct table entries;
};

void amend_add(struct amendment *amendment, const struct series_key *key,
               const struct figures *figures);

/* A series of populations that was not added loses its point, and goes if that was its only one. */
void amend_write(struct amendment *amendment, int64_t at, int64_t step);

void amend_free(struct amendment *amendment);
