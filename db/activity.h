/* The counts of reports and refusals in each period. */
#pragma once

#include "db/db.h"

struct activity_row {
    int64_t at; /* the start of the period */
    int64_t reports;
    int64_t refusals;
};

struct activity_rows {
    struct activity_row *items;
    size_t count;
};

/* Adds the counts to the period's row, and creates it if there is none. */
void db_activity_add(struct db *db, const struct activity_row *row);
void db_activity_drop_before(struct db *db, int64_t at);

/* Sums the rows of [from, to) in steps of `width`. A step without rows is left out. */
struct activity_rows db_activity_sums(struct db *db, struct arena *arena, int64_t from, int64_t to,
                                      int64_t width);
