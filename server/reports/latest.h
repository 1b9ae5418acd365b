/* Reads a range of the report log, and skips each report that a later one of the same peer
 * replaces. On a running server, that is most of them. Any thread, inside one transaction. */
#pragma once

#include "db/reports.h"

struct latest_range {
    int64_t from; /* positions */
    int64_t to;
    int64_t all_from;      /* from here on, replaced reports are read too */
    bool leavings_replace; /* otherwise a leaving is read after the report that it ends */
};

struct latest_rows {
    int64_t *positions;
    size_t count;
};

/* Lists the positions of the rows to read. The caller frees them with latest_free(). */
struct latest_rows latest_choose(struct db *db, const struct latest_range *range);

/* Visits the chosen rows, oldest first. */
void latest_each(const struct latest_rows *latest, struct db *db,
                 void (*visit)(void *context, const struct report_row *row), void *context);

void latest_free(struct latest_rows *latest);
