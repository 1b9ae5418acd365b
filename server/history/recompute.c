/* Recomputes a past sample after a retraction, from the reports that are kept now and under the
 * rules of its time. The reports are read in steps of a few milliseconds, so that new ones are not
 * held up. The last step writes the sample and clears its mark, so a crash loses at most the work
 * on one sample. */
#include "base/types/networks.h"
#include "db/samples.h"
#include "server/census/exclusions.h"
#include "server/history/amend.h"
#include "server/history/state.h"
#include "server/reports/latest.h"

#include <stdlib.h>

/* The work on one outdated period. */
struct recomputation {
    struct history *history;
    struct transaction *transaction; /* of the step that is running */
    struct amendment amendment;
    struct outdated_period period;
    size_t done; /* how many of the period's samples are in the amendment */
    bool written;
    bool more_periods;

    /* The live totals as they would have been at the next of those samples. */
    const struct rule_set *rule_set; /* NULL until it is begun */
    struct latest_rows rows;
    struct totals totals;
    struct table per_network; /* how many reports of each count */
};

/* A report adds its population if it was still fresh, and its counters if it came in the period. */
static void count_row(void *context, const struct report_row *row)
{
    struct recomputation *work = context;
    const struct sample_row *sample = &work->period.samples.items[work->done];
    const bool fresh = row->position >= sample->fresh_from || row->at >= sample->fresh_since;
    const bool counts = fresh && !latest_is_replaced(&work->rows, row);
    const bool with_counters = row->position >= sample->counted_from;
    struct arena arena = {0};
    struct stored_report report;
    if (row->body.data && (counts || with_counters) &&
        report_log_unpack_row(work->history->log, work->transaction, row, &arena, &report)) {
        const uint64_t network = network_wide(&row->address);
        report.vote = NETWORK_VOTE / (uint32_t)(table_number(&work->per_network, network) + 1);
        table_add(&work->per_network, network, counts);
        struct contribution *contribution =
            exclusions_count(work->rule_set, row, &report, &work->totals, with_counters);
        if (counts)
            free(contribution);
        else
            totals_remove(contribution);
    }
    arena_free(&arena);
}

static void begin_sample(struct recomputation *work, struct db *db)
{
    const struct history *history = work->history;
    const struct sample_row *row = &work->period.samples.items[work->done];
    const int64_t fresh_from =
        MIN(row->fresh_from, db_samples_position_before(db, row->fresh_since));
    const size_t peers = census_peers_in_memory(history->census);
    work->rule_set = rule_set_load(db, &history->services->secret, row->edition);
    work->rows =
        latest_start(&(struct latest_range){MIN(fresh_from, row->counted_from), row->reports_end,
                                            row->counted_from, .leavings_replace = true},
                     peers);
    work->totals = (struct totals){.counter_count = history->log->counters.count};
    table_reserve(&work->per_network, peers);
}

static void free_sample(struct recomputation *work)
{
    if (!work->rule_set)
        return;
    snapshot_release(work->rule_set);
    work->rule_set = NULL;
    latest_free(&work->rows);
    totals_free(&work->totals);
    table_free(&work->per_network);
}

static void add_series(void *amendment, const struct sampled_series *series)
{
    amend_add(amendment, series);
}

static void end_sample(struct recomputation *work)
{
    struct sample sample = sample_start(work->history->services, &work->history->log->counters);
    sample_add_totals(&sample, &work->totals);
    sample_each(&sample, add_series, &work->amendment);
    sample_free(&sample);
    free_sample(work);
    work->done++;
}

static void write_period(struct recomputation *work, struct transaction *transaction)
{
    work->amendment.db = transaction->db;
    /* Every server recomputes, and the first to finish writes. */
    if (work->period.samples.count && db_samples_is_outdated(transaction->db, work->period.at))
        amend_write(&work->amendment, work->period.at, work->period.samples.items[0].step);
    db_samples_clear_outdated(transaction->db, work->period.at);
    transaction_add_change(transaction, CHANGE_HISTORY);
    work->written = true;
    work->more_periods = db_samples_count_outdated(transaction->db) > 0;
}

static struct problem run_step(void *context, struct transaction *transaction)
{
    /* Only now, since another server's retraction may just have dropped the work. */
    struct history *history = context;
    if (!history->recomputation) {
        history->recomputation = memory_alloc(1, sizeof *history->recomputation);
        *history->recomputation = (struct recomputation){
            history, .amendment = {NULL, &history->services->secret, &history->log->counters}};
    }
    struct recomputation *work = history->recomputation;
    work->transaction = transaction;
    if (!work->period.samples.count)
        work->period = db_samples_oldest_outdated(transaction->db, &work->amendment.arena);
    if (work->done == work->period.samples.count) {
        write_period(work, transaction);
        return NO_PROBLEM;
    }
    if (!work->rule_set)
        begin_sample(work, transaction->db);
    if (!latest_step(&work->rows, transaction->db, count_row, work))
        end_sample(work);
    return NO_PROBLEM;
}

void history_drop_recomputation(struct history *history)
{
    struct recomputation *work = history->recomputation;
    if (!work)
        return;
    free_sample(work);
    amend_free(&work->amendment);
    free(work);
    history->recomputation = NULL;
}

struct problem history_recompute_step(struct history *history)
{
    const struct problem problem = store_run_here(history->services->store, run_step, history);
    const struct recomputation *work = history->recomputation;
    if (work->written && !problem.code)
        history->outdated = work->more_periods;
    if (work->written || problem.code)
        history_drop_recomputation(history);
    return problem;
}
