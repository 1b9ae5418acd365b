#include "server/activity/activity.h"

#include <stdatomic.h>
#include <stdlib.h>

#define KEPT_FOR (31 * DAY)

struct activity {
    const struct services *services;
    const struct report_log *log;
    _Atomic int64_t refusals; /* since the last write */

    /* Only the store's thread uses these. */
    int64_t period;        /* the start of the interval that is being counted */
    int64_t reports_taken; /* the log's `accepted` at the last write */
};

static int64_t period_at(const struct services *services, int64_t wall)
{
    return clock_floor(wall, services_settings(services)->census.interval);
}

struct activity *activity_open(const struct services *services, const struct report_log *log)
{
    struct activity *activity = memory_alloc(1, sizeof *activity);
    activity->services = services;
    activity->log = log;
    activity->period = period_at(services, clock_now(services->clock).wall);
    return activity;
}

void activity_close(struct activity *activity)
{
    free(activity);
}

void activity_count_refusal(struct activity *activity)
{
    atomic_fetch_add_explicit(&activity->refusals, 1, memory_order_relaxed);
}

struct activity_job {
    const struct store *store;
    struct activity_row row;
};

static struct problem write_counts(void *context, struct transaction *transaction)
{
    const struct activity_job *job = context;
    const int64_t wall = store_retention_wall(job->store, transaction->now, CLOCK_JUMP_GRACE);
    db_activity_add(transaction->db, &job->row);
    db_activity_drop_before(transaction->db, wall - KEPT_FOR);
    return NO_PROBLEM;
}

bool activity_tick(void *context, struct instant now, bool last)
{
    struct activity *activity = context;
    const int64_t period = period_at(activity->services, now.wall);
    if (period == activity->period && !last)
        return false;
    struct store *store = activity->services->store;
    struct activity_job job = {store,
                               {activity->period, activity->log->accepted - activity->reports_taken,
                                atomic_exchange(&activity->refusals, 0)}};
    activity->period = period;
    activity->reports_taken = activity->log->accepted;
    /* If the disk is full, these counts are lost. They are only for a chart. */
    if (job.row.reports || job.row.refusals)
        store_run_here(store, write_counts, &job);
    return false;
}

struct activity_rows activity_read(struct db *reader, struct arena *arena, int64_t from, int64_t to,
                                   int64_t width)
{
    return db_activity_sums(reader, arena, from, to, width);
}
