/* Builds the live totals from the report log: at the start, and whenever a rule or a retraction
 * changes which reports count. The new totals are built aside, and then swapped in. */
#include "server/census/exclusions.h"
#include "server/census/state.h"
#include "server/reports/latest.h"

struct recount {
    struct census *census;
    struct transaction *transaction;
    const struct rule_set *rule_set;
    struct reporters reporters;
    struct totals totals;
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
    struct report_log *log = recount->census->log;
    reporters_prefetch(&recount->reporters, row->peer, address_network(&row->address));
    table_prefetch(&recount->census->reporters.by_handle, row->peer);
    struct stored_report report;
    if (!report_log_unpack_row(log, recount->transaction, row, arena, &report))
        return;
    const bool unsampled = row->position >= log->marks.unsampled_from;
    struct contribution *contribution =
        exclusions_count(recount->rule_set, row, &report, &recount->totals, unsampled);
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

static struct problem count_all(void *context, struct transaction *transaction)
{
    struct recount *recount = context;
    const struct report_marks *marks = &recount->census->log->marks;
    recount->transaction = transaction;
    struct latest_rows latest =
        latest_choose(transaction->db,
                      &(struct latest_range){marks->replay_from, INT64_MAX, marks->unsampled_from});
    table_reserve(&recount->reporters.by_handle, latest.count);
    table_reserve(&recount->reporters.per_network, latest.count);
    latest_each(&latest, transaction->db, count_row, recount);
    latest_free(&latest);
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
    census->exclusions = exclusions_fingerprint(recount->rule_set);
    census->recount_needed = false;
    store_announce(census->services->store, CHANGE_TOTALS);
}

struct problem census_recount(struct census *census)
{
    struct recount recount = {.census = census,
                              .rule_set = rules_current(census->rules),
                              .totals.counter_count = census->log->counters.count};
    const struct problem problem = store_run_here(census->services->store, count_all, &recount);
    if (!problem.code)
        swap_in(&recount);
    reporters_free(&recount.reporters);
    totals_free(&recount.totals);
    return problem;
}
