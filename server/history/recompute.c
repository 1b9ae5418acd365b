/* Recomputes a past sample after a retraction, from the reports that are kept now and under the
 * rules of its time. Each sample is one transaction, so reports keep flowing in between, and a
 * crash loses no progress. */
#include "db/samples.h"
#include "server/census/exclusions.h"
#include "server/history/amend.h"
#include "server/history/sample.h"
#include "server/history/state.h"
#include "server/reports/latest.h"

/* The live totals as they would have been at one sample. */
struct past_totals {
    struct report_log *log;
    struct transaction *transaction;
    const struct sample_row *sample;
    const struct rule_set *rule_set;
    struct totals totals;
    struct table contributions; /* by peer */
};

/* A report adds its population if it was still fresh, and its counters if it came in the period. */
static void count_row(void *context, const struct report_row *row)
{
    struct past_totals *past = context;
    const struct sample_row *sample = past->sample;
    table_prefetch(&past->contributions, row->peer);
    const bool fresh = row->position >= sample->fresh_from || row->at >= sample->fresh_since;
    const bool with_counters = row->position >= sample->counted_from;
    struct contribution *contribution = NULL;
    struct arena arena = {0};
    struct stored_report report;
    if (row->body.data && (fresh || with_counters) &&
        report_log_unpack_row(past->log, past->transaction, row, &arena, &report))
        contribution = exclusions_count(past->rule_set, row, &report, &past->totals, with_counters);
    arena_free(&arena);
    totals_remove(table_pointer(&past->contributions, row->peer));
    table_set_pointer(&past->contributions, row->peer, fresh ? contribution : NULL);
    if (!fresh)
        totals_remove(contribution);
}

static void recompute(const struct history *history, struct transaction *transaction,
                      const struct sample_row *row, struct amendment *amendment)
{
    struct db *db = transaction->db;
    struct past_totals past = {history->log, transaction, row,
                               rule_set_load(db, &history->services->secret, row->edition),
                               .totals.counter_count = history->log->counters.count};
    const int64_t fresh_from =
        MIN(row->fresh_from, db_samples_position_before(db, row->fresh_since));
    struct latest_rows latest = latest_choose(
        db, &(struct latest_range){MIN(fresh_from, row->counted_from), row->reports_end,
                                   row->counted_from, .leavings_replace = true});
    latest_each(&latest, db, count_row, &past);
    latest_free(&latest);

    struct sample sample = {.services = history->services, .counters = &history->log->counters};
    sample_add_totals(&sample, &past.totals);
    const struct sampled_list sampled = sample_finish(&sample);
    for (size_t i = 0; i < sampled.count; i++)
        amend_add(amendment, &sampled.items[i].key, &sampled.items[i].figures);
    sample_free(&sample);

    table_free_with_values(&past.contributions);
    totals_free(&past.totals);
    snapshot_release(past.rule_set);
}

struct recompute_job {
    const struct history *history;
    bool more;
};

static struct problem write_recomputed(void *context, struct transaction *transaction)
{
    struct recompute_job *job = context;
    const struct history *history = job->history;
    struct db *db = transaction->db;
    struct amendment amendment = {db, &history->services->secret, &history->log->counters};
    const struct sample_rows rows = db_samples_take_outdated(db, &amendment.arena);
    for (size_t i = 0; i < rows.count; i++)
        recompute(history, transaction, &rows.items[i], &amendment);
    if (rows.count)
        amend_write(&amendment, rows.items[0].at, rows.items[0].step);
    amend_free(&amendment);
    transaction_add_change(transaction, CHANGE_HISTORY);
    job->more = db_samples_count_outdated(db) > 0;
    return NO_PROBLEM;
}

struct problem history_recompute_sample(struct history *history)
{
    struct recompute_job job = {history};
    TRY(store_run_here(history->services->store, write_recomputed, &job));
    history->outdated = job.more;
    return NO_PROBLEM;
}
