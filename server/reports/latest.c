#include "server/reports/latest.h"

/* How many bytes of the log one step reads. */
enum {
    FIRST_PASS_STEP = 2 * 1024 * 1024,
    SECOND_PASS_STEP = 256 * 1024,
};

struct latest_rows latest_start(const struct latest_range *range, size_t peers)
{
    struct latest_rows latest = {.range = *range, .next = range->from};
    table_reserve(&latest.last_positions, peers);
    return latest;
}

bool latest_is_replaced(const struct latest_rows *latest, const struct report_row *row)
{
    return (uint64_t)row->position < table_number(&latest->last_positions, row->peer);
}

struct latest_step {
    struct latest_rows *latest;
    latest_visitor *visit;
    void *context;
    int64_t stop_at; /* a position */
    bool more;
};

static bool take_row(void *context, const struct report_row *row)
{
    struct latest_step *step = context;
    struct latest_rows *latest = step->latest;
    if (row->position >= latest->range.to)
        return false;
    if (row->position >= step->stop_at) {
        latest->next = row->position;
        step->more = true;
        return false;
    }
    if (latest->in_second_pass) {
        if (row->position >= latest->range.all_from || !latest_is_replaced(latest, row))
            step->visit(step->context, row);
    } else if (row->body.data || latest->range.leavings_replace) {
        table_set_number(&latest->last_positions, row->peer, (uint64_t)row->position);
    }
    return true;
}

bool latest_step(struct latest_rows *latest, struct db *db, latest_visitor *visit, void *context)
{
    const int64_t length = latest->in_second_pass ? SECOND_PASS_STEP : FIRST_PASS_STEP;
    struct latest_step step = {latest, visit, context, latest->next + length};
    db_reports_each(db, latest->next, take_row, &step);
    if (step.more || latest->in_second_pass)
        return step.more;
    latest->in_second_pass = true;
    latest->next = latest->range.from;
    return true;
}

struct latest_rows latest_choose(struct db *db, const struct latest_range *range)
{
    struct latest_rows latest = latest_start(range, 0);
    while (!latest.in_second_pass)
        latest_step(&latest, db, NULL, NULL);
    return latest;
}

void latest_each(const struct latest_rows *latest, struct db *db, latest_visitor *visit,
                 void *context)
{
    struct latest_rows pass = *latest;
    while (latest_step(&pass, db, visit, context))
        continue;
}

void latest_free(struct latest_rows *latest)
{
    table_free(&latest->last_positions);
}
