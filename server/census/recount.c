/* Builds the live totals from the report log: at the start, and whenever a rule or a retraction
 * changes which reports count.
 *
 * The new totals are built aside, in steps of a few milliseconds, while reports go on entering the
 * old ones. When a step reaches the end of the log, the two are swapped. The old ones are then
 * freed in steps too. A recount that a later rule makes outdated is freed in the same way. */
#include "server/census/exclusions.h"
#include "server/census/state.h"
#include "server/reports/latest.h"

#include <stdlib.h>

enum {
    FREED_PER_STEP = 20000,
};

struct recount {
    struct census *census;
    struct transaction *transaction; /* of the step that is running */
    struct latest_rows rows;
    struct reporters reporters;
    struct totals totals;
    bool counting; /* otherwise it is only being freed */
};

/* The steady time that this run noted is used if there is one, since the wall clock may have been
 * set since the report came. */
static int64_t seen_at(const struct recount *recount, const struct report_row *row)
{
    const struct reporter *known = reporters_find(&recount->census->reporters, row->peer);
    return known && known->state.last.position == row->position
               ? known->state.seen
               : clock_steady_at(recount->transaction->now, row->at);
}

static void count_report(struct recount *recount, const struct report_row *row, struct arena *arena)
{
    const struct census *census = recount->census;
    const uint64_t network = address_network(&row->address);
    reporters_prefetch(&recount->reporters, row->peer, network);
    table_prefetch(&census->reporters.by_handle, row->peer);
    struct stored_report report;
    if (!report_log_unpack_row(census->log, recount->transaction, row, arena, &report))
        return;
    report.vote = reporters_vote(&recount->reporters, row->peer, network);
    const bool unsampled = row->position >= census->log->marks.unsampled_from;
    struct contribution *contribution =
        exclusions_count(rules_current(census->rules), row, &report, &recount->totals, unsampled);
    const struct reporter_state state = reporters_state_after(row, &report, seen_at(recount, row));
    reporters_add_report(&recount->reporters, row->peer, &state, contribution);
}

static void count_row(void *context, const struct report_row *row)
{
    struct recount *recount = context;
    struct arena arena = {0};
    if (row->body.data)
        count_report(recount, row, &arena);
    else
        reporters_add_leaving(&recount->reporters, row->peer);
    arena_free(&arena);
}

static struct problem count_some(void *context, struct transaction *transaction)
{
    struct recount *recount = context;
    recount->transaction = transaction;
    recount->counting = latest_step(&recount->rows, transaction->db, count_row, recount);
    return NO_PROBLEM;
}

/* Leaves the old reporters and totals in the recount, to be freed outside the lock. */
static void swap_in(struct recount *recount)
{
    struct census *census = recount->census;
    const struct recount counted = *recount;
    pthread_mutex_lock(&census->lock);
    recount->reporters = census->reporters;
    recount->totals = census->totals;
    census->reporters = counted.reporters;
    census->totals = counted.totals;
    pthread_mutex_unlock(&census->lock);
    store_announce(census->services->store, CHANGE_TOTALS);
}

static void start(struct census *census)
{
    const struct report_marks *marks = &census->log->marks;
    const size_t peers = census->reporters.by_handle.count;
    struct recount *recount = census->recount = memory_alloc(1, sizeof *recount);
    recount->census = census;
    recount->counting = true;
    recount->rows = latest_start(
        &(struct latest_range){marks->replay_from, INT64_MAX, marks->unsampled_from}, peers);
    recount->totals.counter_count = census->log->counters.count;
    table_reserve(&recount->reporters.by_handle, peers);
    table_reserve(&recount->reporters.per_network, peers);
    census->exclusions = exclusions_fingerprint(rules_current(census->rules));
    census->recount_needed = false;
}

static struct problem count_step(struct recount *recount)
{
    const struct problem problem =
        store_run_here(recount->census->services->store, count_some, recount);
    if (problem.code)
        recount->counting = false;
    else if (!recount->counting)
        swap_in(recount);
    return problem;
}

void census_free_recount(struct census *census)
{
    struct recount *recount = census->recount;
    if (!recount)
        return;
    latest_free(&recount->rows);
    reporters_free(&recount->reporters);
    totals_free(&recount->totals);
    free(recount);
    census->recount = NULL;
}

struct problem census_load(struct census *census)
{
    struct problem problem = NO_PROBLEM;
    do {
        start(census);
        while (census->recount->counting && !census->recount_needed)
            problem = count_step(census->recount);
        census_free_recount(census);
    } while (census->recount_needed && !problem.code);
    return problem;
}

bool census_is_recounting(const struct census *census)
{
    return census->recount_needed || (census->recount && census->recount->counting);
}

bool census_recount_tick(void *context, struct instant now, bool last)
{
    struct census *census = context;
    struct recount *recount = census->recount;
    if (last)
        return false;
    if (recount && census->recount_needed)
        recount->counting = false;
    if (recount && !recount->counting && !reporters_free_some(&recount->reporters, FREED_PER_STEP))
        census_free_recount(census);
    if (!census->recount && census->recount_needed && now.steady >= census->due.recount)
        start(census);
    if (census->recount && census->recount->counting && count_step(census->recount).code) {
        census->recount_needed = true;
        census->due.recount = now.steady + SECOND;
    }
    if (census_is_recounting(census))
        store_note_catching_up(census->services->store);
    return census->recount;
}
