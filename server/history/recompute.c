/* Taking a past sample again, from the reports that are kept now and under the rules of its time.
 * Each is one transaction, so reports keep flowing in between, and a crash loses no progress. */
#include "db/samples.h"
#include "server/census/exclusions.h"
#include "server/census/state.h"
#include "server/history/amend.h"
#include "server/history/sample.h"
#include "server/reports/latest.h"

struct recomputation {
    struct census *census;
    struct db *db;
    const struct sample_row *row;
    struct rule_set *rule_set;
    struct totals totals;
    struct table contributions; /* by peer */
};

static void count_row(void *context, const struct report_row *report)
{
    struct recomputation *recomputation = context;
    const struct sample_row *row = recomputation->row;
    table_prefetch(&recomputation->contributions, report->peer);
    const bool fresh = report->position >= row->fresh_from || report->at >= row->fresh_since;
    const bool with_counters = report->position >= row->counted_from;
    struct contribution *contribution = NULL;
    struct arena arena = {0};
    struct stored_report stored;
    if (report->body.data && (fresh || with_counters) &&
        census_read_stored_report(recomputation->census, recomputation->db, report, &arena,
                                  &stored))
        contribution = exclusions_count(recomputation->rule_set, report, &stored,
                                        &recomputation->totals, with_counters);
    arena_free(&arena);
    totals_remove(table_pointer(&recomputation->contributions, report->peer));
    table_set_pointer(&recomputation->contributions, report->peer, fresh ? contribution : NULL);
    if (!fresh)
        totals_remove(contribution);
}

static void take_again(struct census *census, struct db *db, const struct sample_row *row,
                       struct amendment *amendment)
{
    struct recomputation recomputation = {
        census, db, row, rule_set_load(db, &census->services->secret, row->edition),
        .totals.counter_count = census->counters.count};
    const int64_t fresh_from =
        MIN(row->fresh_from, db_samples_position_before(db, row->fresh_since));
    struct latest latest = latest_choose(
        db, &(struct latest_range){MIN(fresh_from, row->counted_from), row->reports_end,
                                   row->counted_from, .leavings_replace = true});
    latest_each(&latest, db, count_row, &recomputation);
    latest_free(&latest);

    struct sample sample = {.services = census->services, .counters = &census->counters};
    sample_add_totals(&sample, &recomputation.totals);
    const struct readings readings = sample_finish(&sample);
    for (size_t i = 0; i < readings.count; i++)
        amend_add(amendment, &readings.items[i].key, &readings.items[i].figures);
    sample_free(&sample);

    table_free_with_values(&recomputation.contributions);
    totals_free(&recomputation.totals);
    rule_set_free(recomputation.rule_set);
}

struct problem census_recompute_sample(struct census *census)
{
    const struct services *services = census->services;
    struct db *db = store_begin(services->store);
    struct amendment amendment = {db, &services->secret, &census->counters};
    const struct sample_rows rows = db_samples_take_outdated(db, &amendment.arena);
    for (size_t i = 0; i < rows.count; i++)
        take_again(census, db, &rows.items[i], &amendment);
    if (rows.count)
        amend_write(&amendment, rows.items[0].at, rows.items[0].step);
    amend_free(&amendment);

    const bool more = db_samples_count_outdated(db) > 0;
    const struct problem problem = store_commit(services->store);
    names_settle(&census->names, !problem.code);
    census->samples_outdated = more || problem.code;
    return problem;
}
