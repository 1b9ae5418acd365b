/* Decides when a sample is due, and takes it.
 *
 * CHANGE_SAMPLE is the start of the next period. CHANGE_HISTORY has no data. */
#include "db/samples.h"
#include "server/history/sample.h"
#include "server/history/state.h"

#include <stdlib.h>

/* Stores what went into the sample, so that it can be recomputed. */
static void write_sample_row(const struct history *history, const struct transaction *transaction)
{
    const struct settings *settings = services_settings(history->services);
    const struct sample_row row = {
        .at = history->period,
        .step = settings->census.interval,
        .taken_at = transaction->now.wall,
        .fresh_since =
            history->period + settings->census.interval - settings_report_lifetime(settings),
        .fresh_from = census_oldest_counted(history->census),
        .counted_from = history->log->marks.unsampled_from,
        .reports_end = history->log->end,
        .edition = db_rules_edition(transaction->db),
    };
    db_samples_add(transaction->db, &row);
}

struct sample_job {
    struct history *history;
    bool with_peers;
    int64_t next_period;
};

/* A sample releases names from memory, which a recomputation under way may be using. */
static bool must_wait(const struct history *history)
{
    return history->recomputation || census_is_recounting(history->census);
}

/* A sample stands for the period that it ends, so that its counters fall on the right day. */
static struct problem write_sample(void *context, struct transaction *transaction)
{
    const struct sample_job *job = context;
    const struct history *history = job->history;
    /* Another server may have come first. */
    if (history->period >= job->next_period || must_wait(history))
        return NO_PROBLEM;
    struct report_log *log = history->log;
    struct sample sample = sample_start(history->services, &log->counters);
    sample_add_totals(&sample, census_totals(history->census));
    if (job->with_peers) {
        struct arena arena = {0};
        const struct headcounts peers =
            peers_headcounts(history->peers, &(struct slice){0}, transaction->now, &arena);
        sample_add_peers(&sample, &peers, &log->names, transaction);
        arena_free(&arena);
    }
    sample_write(&sample, transaction->db, history->period);
    sample_free(&sample);
    write_sample_row(history, transaction);
    report_log_set_marks(transaction, &(struct report_marks){log->marks.replay_from, log->end});
    pack_number(transaction_add_change(transaction, CHANGE_SAMPLE), (uint64_t)job->next_period);

    /* The sample has marked the names that it used. The counters' names are always in use. */
    for (size_t i = 0; i < log->counters.count; i++)
        names_by_id(&log->names, transaction, log->counters.ids[i])->marked = true;
    names_release_unmarked(&log->names, transaction, log->end);
    return NO_PROBLEM;
}

static void apply_sample(void *context, const struct change *change)
{
    struct history *history = context;
    struct unpacker from = change_unpacker(change);
    history->period = (int64_t)unpack_number(&from);
    history->due.limit_size = 0; /* the sample may have passed census.history_bytes */
}

/* If they must wait, they are dropped at a later sample. */
static void drop_released_names(void *context, const struct change *change)
{
    const struct history *history = context;
    if (!change->is_remote || must_wait(history))
        return;
    totals_mark_names(census_totals(history->census));
    names_drop_released(&history->log->names);
}

static void sample_if_due(struct history *history, struct instant now, bool with_peers)
{
    const int64_t interval = services_settings(history->services)->census.interval;
    const int64_t period = clock_floor(now.wall, interval);
    if (period < history->period)
        history->period = period; /* the clock was set back */
    const bool is_due = period != history->period && now.steady >= history->due.sample;
    census_pause_expiry(history->census, is_due && must_wait(history));
    if (!is_due || must_wait(history))
        return;
    /* The sample counts the reports that were fresh when its period ended, however late it is. */
    census_expire(history->census, clock_steady_at(now, history->period + interval));
    struct sample_job job = {history, with_peers, period};
    if (store_run_here(history->services->store, write_sample, &job).code)
        history->due.sample = now.steady + SECOND;
}

static void apply_retraction(void *context, const struct change *change)
{
    (void)change;
    struct history *history = context;
    history_drop_recomputation(history);
    history->outdated = true;
    history->due.recompute = 0;
}

/* Returns whether another step is due at once. */
static bool recompute_if_due(struct history *history, struct instant now)
{
    if (!history->outdated || now.steady < history->due.recompute)
        return false;
    /* The live totals come first. */
    if (census_is_recounting(history->census))
        return true;
    if (!history_recompute_step(history).code)
        return history->outdated;
    history->due.recompute = now.steady + SECOND;
    return false;
}

bool history_tick(void *context, struct instant now, bool last)
{
    struct history *history = context;
    const bool recomputing = !last && recompute_if_due(history, now);
    /* The reports and points that the outdated samples need must not be deleted meanwhile. */
    history->log->retention_paused = recomputing;
    sample_if_due(history, now, true);
    return recomputing || (!last && history_run_retention(history, now));
}

static struct problem load(void *context, struct transaction *transaction)
{
    struct history *history = context;
    history->outdated = db_samples_count_outdated(transaction->db) > 0;
    const int64_t unsampled_at = history->log->unsampled_at;
    history->period = clock_floor(unsampled_at ? unsampled_at : transaction->now.wall,
                                  services_settings(history->services)->census.interval);
    return NO_PROBLEM;
}

struct problem history_open(const struct services *services, struct report_log *log,
                            struct census *census, struct peers *peers, struct history **opened)
{
    struct history *history = *opened = memory_alloc(1, sizeof *history);
    *history = (struct history){services, log, census, peers};
    TRY(store_read_here(services->store, load, history));
    store_subscribe(services->store, CHANGE_SAMPLE, apply_sample, history);
    store_subscribe(services->store, CHANGE_RETRACTION, apply_retraction, history);
    store_subscribe(services->store, CHANGE_NAMES_RELEASED, drop_released_names, history);
    return NO_PROBLEM;
}

void history_sample_before_stop(struct history *history)
{
    sample_if_due(history, store_now(history->services->store), false);
}

void history_close(struct history *history)
{
    if (history)
        history_drop_recomputation(history);
    free(history);
}
