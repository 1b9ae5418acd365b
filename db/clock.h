/* The clock as the server last saw it. The columns are described in the table's migration. */
#pragma once

#include "base/clock.h"
#include "db/db.h"

struct clock_row {
    struct instant seen;
    char boot[40]; /* empty if unknown */
    int64_t lead;
    int64_t doubted_for;
};

bool db_clock_find(struct db *db, struct clock_row *row);
void db_clock_save(struct db *db, const struct clock_row *row);
