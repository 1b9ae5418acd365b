/* Building the live totals from the stored reports: at the start, and whenever a rule or a
 * retraction changes which of them count. */
#include "server/census/exclusions.h"
#include "server/census/state.h"
#include "server/reports/latest.h"

struct recount {
    struct census *census;
    struct db *db;
    struct instant now;
    const struct rule_set *rule_set;
    struct reporters reporters;
    struct totals totals;
};

bool census_read_stored_report(struct census *census, struct db *db, const struct report_row *row,
                               struct arena *arena, struct stored_report *stored)
{
    if (!stored_report_unpack(row->body, &census->names, db, &census->counters, arena, stored)) {
        db_fail_damaged(db, "report");
        return false;
    }
    stored->line =
        stored_report_line(&census->names, db, census->services->settings, &stored->version);
    return true;
}

/* What the running server saw beats the wall clock, which may have been set since. */
static int64_t seen_at(const struct recount *recount, const struct report_row *row)
{
    const struct reporter *known = reporters_find(&recount->census->reporters, row->peer);
    return known && known->state.last.position == row->position
               ? known->state.seen
               : clock_steady_at(recount->now, row->at);
}

static void replay_report(struct recount *recount, const struct report_row *row,
                          struct arena *arena)
{
    struct reporters *reporters = &recount->reporters;
    reporters_prefetch(reporters, row->peer, address_network(&row->address));
    table_prefetch(&recount->census->reporters.by_handle, row->peer);
    struct stored_report stored;
    if (!census_read_stored_report(recount->census, recount->db, row, arena, &stored))
        return;
    struct contribution *contribution =
        exclusions_count(recount->rule_set, row, &stored, &recount->totals,
                         row->position >= recount->census->marks.unsampled_from);
    struct reporter *reporter = reporters_find(reporters, row->peer);
    if (!reporter)
        reporter = reporters_add(reporters, row->peer);
    const struct reporter_state state = census_state(row, &stored, seen_at(recount, row));
    reporters_set_state(reporters, reporter, &state);
    reporters_set_contribution(reporters, reporter, contribution);
}

static void replay_row(void *context, const struct report_row *row)
{
    struct recount *recount = context;
    if (row->body.data) {
        struct arena arena = {0};
        replay_report(recount, row, &arena);
        arena_free(&arena);
        return;
    }
    struct reporter *reporter = reporters_find(&recount->reporters, row->peer);
    if (reporter) {
        reporter->state.present = false;
        reporters_set_contribution(&recount->reporters, reporter, NULL);
    }
}

static void swap_in(struct recount *recount)
{
    struct census *census = recount->census;
    const struct recount fresh = *recount;
    pthread_mutex_lock(&census->lock);
    recount->reporters = census->reporters;
    recount->totals = census->totals;
    census->reporters = fresh.reporters;
    census->totals = fresh.totals;
    pthread_mutex_unlock(&census->lock);
    census->exclusions = exclusions_fingerprint(recount->rule_set);
    census->recount_wanted = false;
}

struct problem census_recount(struct census *census, struct instant now)
{
    const struct services *services = census->services;
    struct recount recount = {census, store_begin(services->store), now,
                              rules_hold(services->rules),
                              .totals.counter_count = census->counters.count};
    struct latest latest =
        latest_choose(recount.db, &(struct latest_range){census->marks.replay_from, INT64_MAX,
                                                         census->marks.unsampled_from});
    table_reserve(&recount.reporters.by_handle, latest.count);
    table_reserve(&recount.reporters.per_network, latest.count);
    latest_each(&latest, recount.db, replay_row, &recount);
    latest_free(&latest);
    const struct problem problem = store_commit(services->store);
    if (!problem.code)
        swap_in(&recount);
    rules_release(services->rules);
    reporters_free(&recount.reporters);
    totals_free(&recount.totals);
    names_settle(&census->names, !problem.code);
    return problem;
}
