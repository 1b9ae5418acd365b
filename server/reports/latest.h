/* Reads a range of the report log, and skips each report that a later one of the same peer
 * replaces. On a running server, that is most of them. It takes two passes: the first finds each
 * peer's last row, and the second visits the rows. Any thread, inside a transaction. */
#pragma once

#include "base/table.h"
#include "db/reports.h"

struct latest_range {
    int64_t from; /* positions */
    int64_t to;
    int64_t all_from;      /* from here on, replaced reports are visited too */
    bool leavings_replace; /* otherwise a leaving is visited after the report that it ends */
};

struct latest_rows {
    struct latest_range range;
    struct table last_positions; /* by peer */
    bool in_second_pass;
    int64_t next; /* the position at which the pass goes on */
};

typedef void latest_visitor(void *context, const struct report_row *row);

/* Makes the whole first pass. The caller frees the result with latest_free(). */
struct latest_rows latest_choose(struct db *db, const struct latest_range *range);

/* Makes the whole second pass, oldest row first. It may be repeated. */
void latest_each(const struct latest_rows *latest, struct db *db, latest_visitor *visit,
                 void *context);

/* For a caller that must not take long at a time. Each step does a few milliseconds of both passes,
 * and returns whether more is left. Steps may be in different transactions. Rows that are appended
 * in between are visited too, if they are in the range. `peers` is an estimate of their number. */
struct latest_rows latest_start(const struct latest_range *range, size_t peers);
bool latest_step(struct latest_rows *latest, struct db *db, latest_visitor *visit, void *context);

/* For a visitor: whether the first pass found a row that replaces this one. */
bool latest_is_replaced(const struct latest_rows *latest, const struct report_row *row);

void latest_free(struct latest_rows *latest);
