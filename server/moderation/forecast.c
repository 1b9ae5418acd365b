#include "server/moderation/forecast.h"

#include "server/census/exclusions.h"

#include <math.h>

/* What one peer's latest report adds to the samples that follow it. */
struct counted_report {
    int64_t at;
    int64_t population;
    /* From this time on, a rule leaves out all but `allowed`. INT64_MAX if none does. */
    int64_t excluded_from;
    int64_t allowed;
};

struct forecast_scan {
    const struct report_log *log;
    const struct timeline *timeline;
    const struct forecast_question *question;
    int64_t species;
    struct table latest; /* struct counted_report, by peer */
    struct table keys;   /* the keys of names, by their ids */
    double *removed;     /* for each step, summed over its samples */
};

static const char *key_of(struct forecast_scan *scan, int64_t id)
{
    struct name *name = table_pointer(&scan->keys, (uint64_t)id);
    if (!name) {
        name = arena_alloc(scan->timeline->arena, 1, sizeof *name);
        *name = report_log_name(scan->timeline->db, id, scan->timeline->arena);
        table_set_pointer(&scan->keys, (uint64_t)id, name);
    }
    return name->key;
}

static struct counted_report count_report(struct forecast_scan *scan, const struct report_row *row,
                                          const struct stored_report *report)
{
    const struct rule_set *rule_set = scan->question->rule_set;
    struct counted_report counted = {row->at, .excluded_from = INT64_MAX};
    struct rule_target target = {&row->address, &row->peer, key_of(scan, report->channel->id)};
    for (size_t i = 0; i < report->species.count; i++) {
        const struct species_count *count = &report->species.items[i];
        if (scan->species && count->species->id != scan->species)
            continue;
        target.species = key_of(scan, count->species->id);
        const struct rule *rule = exclusions_find_rule(rule_set, &target);
        counted.population += (int64_t)count->population;
        if (rule)
            counted.excluded_from = MIN(counted.excluded_from, rule->row.created_at);
        else
            counted.allowed += (int64_t)count->population;
    }
    return counted;
}

/* Adds the report to each sample that was taken after it came, until it was replaced or went stale.
 * A sample is taken at the end of its period, and its point stands at the start. */
static void add_to_samples(struct forecast_scan *scan, const struct counted_report *counted,
                           int64_t replaced_at)
{
    const struct settings *settings = scan->timeline->settings;
    const struct buckets *buckets = &scan->timeline->buckets;
    const int64_t interval = settings->census.interval;
    const int64_t until = MIN(replaced_at, counted->at + settings_report_lifetime(settings));
    for (int64_t at = clock_floor(counted->at, interval); at + interval <= until; at += interval) {
        const int64_t step = (at - buckets->from) / buckets->width;
        if (at >= MAX(buckets->from, clock_floor(scan->question->effective_since, interval)) &&
            step < (int64_t)buckets->count)
            scan->removed[step] +=
                (double)(at + interval <= counted->excluded_from ? counted->population
                                                                 : counted->allowed);
    }
}

/* A row that stays, such as a leaving sent from another address, still replaces its peer's last
 * report. So this sees every row, and unpacks only those that are removed. */
static bool take_row(void *context, const struct report_row *row)
{
    struct forecast_scan *scan = context;
    struct counted_report *latest = table_pointer(&scan->latest, row->peer);
    if (latest) {
        add_to_samples(scan, latest, row->at);
        *latest = (struct counted_report){.at = row->at};
    }
    if (!row->body.data || !report_filter_matches(&scan->question->removed, row))
        return true;
    struct arena arena = {0};
    struct stored_report report;
    if (stored_report_unpack(row->body, NULL, NULL, &scan->log->counters, &arena, &report)) {
        if (!latest) {
            latest = memory_alloc(1, sizeof *latest);
            table_set_pointer(&scan->latest, row->peer, latest);
        }
        *latest = count_report(scan, row, &report);
    }
    arena_free(&arena);
    return true;
}

struct forecast moderation_forecast(const struct report_log *log, const struct timeline *timeline,
                                    const struct forecast_question *question)
{
    const size_t count = timeline->buckets.count;
    struct forecast_scan scan = {
        log, timeline, question,
        report_log_name_id(timeline->db, NAME_SPECIES,
                           question->species ? question->species->key : NULL),
        .removed = arena_alloc(timeline->arena, count, sizeof(double))};
    db_reports_each(timeline->db, report_log_positions(timeline->db, &question->removed).from,
                    take_row, &scan);
    TABLE_EACH (slot, &scan.latest)
        add_to_samples(&scan, slot->pointer, INT64_MAX);
    table_free_with_values(&scan.latest);
    table_free(&scan.keys);

    const struct series_row row = timeline_find(timeline, question->species);
    const struct series series = timeline_read(timeline, &row);
    const struct forecast forecast = {arena_alloc(timeline->arena, count, sizeof(double)),
                                      arena_alloc(timeline->arena, count, sizeof(double))};
    for (size_t i = 0; i < count; i++) {
        const double before = forecast.before[i] = series.points.items[i].population;
        forecast.after[i] =
            isnan(before) ? NAN
                          : fmax(before - scan.removed[i] / (double)timeline->uptime[i].samples, 0);
    }
    return forecast;
}
