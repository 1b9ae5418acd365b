/* Reading stored reports without those that the same peer has since replaced, which on a running
 * server are most of them. Any thread, inside one transaction. */
#pragma once

#include "db/reports.h"

struct latest_range {
    int64_t from; /* positions */
    int64_t to;
    int64_t all_from;      /* from here on, replaced reports are read too */
    bool leavings_replace; /* otherwise a leaving is read after the report that it ends */
};

struct latest {
    int64_t *positions;
    size_t count;
};

struct latest latest_choose(struct db *db, const struct latest_range *range);

/* In the order in which they came. */
void latest_each(const struct latest *latest, struct db *db,
                 void (*visit)(void *context, const struct report_row *row), void *context);

void latest_free(struct latest *latest);
