#include "server/history/timeline.h"

#include "server/reports/report_log.h"

#include <math.h>

static size_t steps_between(int64_t from, int64_t to, int64_t step)
{
    return to > from ? (size_t)((to - 1 - clock_floor(from, step)) / step + 1) : 0;
}

static void choose_buckets(struct timeline *timeline, int64_t from, int64_t to, int64_t min,
                           int64_t wall, size_t max_points)
{
    const int64_t interval = timeline->settings->census.interval;
    struct buckets *best = &timeline->buckets;
    for (enum tier tier = 0; tier < TIERS; tier++) {
        const int64_t resolution = points_step(tier, timeline->settings);
        const int64_t kept = points_kept_for(tier);
        if (kept && (from < wall - kept || resolution < interval))
            continue;
        const int64_t wanted = MAX(MAX(min, interval), (to - from) / (int64_t)max_points);
        int64_t width = clock_floor(wanted + resolution - 1, resolution);
        while (steps_between(from, to, width) > max_points)
            width += resolution;
        /* Of two tiers that give the same width, the coarser has fewer points to read. */
        if (!best->width || width <= best->width)
            *best = (struct buckets){tier, clock_floor(from, width), width,
                                     steps_between(from, to, width), NULL};
    }
}

/* A sample is taken a moment after its period ends. Until then, that period is not yet a gap. */
static int64_t sampled_until_of(const struct series_row *all, int64_t interval, int64_t wall)
{
    const int64_t ended = clock_floor(wall, interval);
    const bool awaited = all->last_at == ended - 2 * interval && wall - ended < 2 * SECOND;
    return awaited ? ended - interval : ended;
}

struct problem timeline_open(struct timeline *timeline, enum series_kind kind,
                             const struct slice *slice, const struct timeline_range *range,
                             int64_t wall, size_t max_points)
{
    const struct settings *settings = timeline->settings;
    struct db *db = timeline->db;
    const struct series_row all =
        db_series_find(db, timeline->arena, &(struct series_key){.kind = kind});
    const int64_t sampled_until = sampled_until_of(&all, settings->census.interval, wall);
    const int64_t to = range->to ? *range->to : sampled_until;
    const int64_t from = range->from ? *range->from : to - DAY;
    if (range->to && from > to)
        return problem_in("from", PROBLEM_INVALID_FIELD, "from must not be after to");
    /* One date for both means that day, and any other time for both, the step that holds it. */
    const int64_t end = to > from ? to : from + (from % DAY ? 1 : DAY);
    timeline->buckets = (struct buckets){0};
    choose_buckets(timeline, from, MIN(end, sampled_until), range->step * SECOND, wall, max_points);

    char line[VERSION_TEXT_SIZE];
    timeline->slice = (struct series_key){.kind = kind};
    timeline->slice.channel = report_log_name_id(db, NAME_CHANNEL, slice->channel.key);
    timeline->slice.line =
        report_log_name_id(db, NAME_LINE, settings_line_key(settings, &slice->version, line));
    timeline->counters.count = kind == SERIES_POPULATION ? settings->census.counters.count : 0;
    for (size_t i = 0; i < timeline->counters.count; i++)
        timeline->counters.ids[i] =
            report_log_name_id(db, NAME_COUNTER, settings->census.counters.items[i]);

    struct buckets *buckets = &timeline->buckets;
    buckets->figures = arena_alloc(timeline->arena, buckets->count, sizeof(struct figures));
    points_read(db, &timeline->counters, &all, buckets);
    timeline->uptime = buckets->figures;
    buckets->figures = arena_alloc(timeline->arena, buckets->count, sizeof(struct figures));
    return NO_PROBLEM;
}

struct series_row timeline_find(const struct timeline *timeline, const struct name *species)
{
    struct series_key key = timeline->slice;
    key.subject = report_log_name_id(timeline->db, NAME_SPECIES, species ? species->key : NULL);
    struct series_row row = db_series_find(timeline->db, timeline->arena, &key);
    if (!row.id && species) {
        const struct name_row known = db_names_find(timeline->db, NAME_SPECIES, species->key);
        row.subject = *species;
        if (known.id)
            row.subject.shown = arena_text(timeline->arena, known.name.shown);
    }
    return row;
}

struct series_rows timeline_subjects(const struct timeline *timeline, int64_t max)
{
    const struct buckets *buckets = &timeline->buckets;
    return db_series_of_slice(timeline->db, timeline->arena, &timeline->slice, buckets->from,
                              buckets->from + buckets->width * (int64_t)buckets->count, max);
}

static void fill_point(const struct timeline *timeline, const struct figures *figures,
                       const struct figures *uptime, struct point *point)
{
    /* A series that is missing from a sample was 0 then, unless that sample left some series out
     * because of census.max_series. */
    const uint64_t missing = uptime->samples - MIN(figures->samples, uptime->samples);
    const uint64_t zeros = missing - MIN(missing, uptime->crowded);
    const double samples = (double)(figures->samples + zeros);
    point->rank = figures->rank ? (double)figures->rank : NAN;
    if (samples == 0) {
        point->population = point->peers = point->min = point->max = NAN;
        return;
    }
    point->population = (double)figures->population / samples;
    point->peers = (double)figures->peers / samples;
    point->min = zeros ? 0 : (double)figures->min;
    point->max = (double)figures->max;
    point->counters.count = timeline->counters.count;
    point->counters.items =
        arena_alloc(timeline->arena, point->counters.count, sizeof(struct counter));
    for (size_t i = 0; i < point->counters.count; i++)
        point->counters.items[i] = (struct counter){timeline->settings->census.counters.items[i],
                                                    (int64_t)figures->counters[i]};
}

struct series timeline_read(const struct timeline *timeline, const struct series_row *row)
{
    const struct buckets *buckets = &timeline->buckets;
    memset(buckets->figures, 0, buckets->count * sizeof *buckets->figures);
    points_read(timeline->db, &timeline->counters, row, buckets);

    struct series series = {
        row->subject.shown ? row->subject.shown : "total",
        {arena_alloc(timeline->arena, buckets->count, sizeof(struct point)), buckets->count}};
    for (size_t i = 0; i < buckets->count; i++) {
        series.points.items[i].at = buckets->from + (int64_t)i * buckets->width;
        fill_point(timeline, &buckets->figures[i], &timeline->uptime[i], &series.points.items[i]);
    }
    return series;
}

struct point timeline_read_step(const struct timeline *timeline, const struct series_row *row,
                                size_t step)
{
    const struct buckets *all = &timeline->buckets;
    struct figures figures = {0};
    const struct buckets one = {all->tier, all->from + (int64_t)step * all->width, all->width, 1,
                                &figures};
    struct timeline without_counters = *timeline;
    without_counters.counters.count = 0;
    if (row->first_at < one.from + one.width && row->last_at >= one.from)
        points_read(timeline->db, &without_counters.counters, row, &one);
    struct point point = {0};
    fill_point(&without_counters, &figures, &timeline->uptime[step], &point);
    return point;
}

static double sum_of(const struct series *series)
{
    double sum = 0;
    for (size_t i = 0; i < series->points.count; i++)
        sum += fmax(series->points.items[i].population, 0);
    return sum;
}

struct summed_series {
    struct series series;
    double sum;
};

static int largest_sum_first(const void *first, const void *second)
{
    const struct summed_series *a = first;
    const struct summed_series *b = second;
    return a->sum != b->sum ? ORDER(b->sum, a->sum) : strcmp(a->series.name, b->series.name);
}

struct series_list timeline_read_largest(const struct timeline *timeline, size_t max)
{
    const struct series_rows rows = timeline_subjects(timeline, max ? MAX_VERSIONS : 0);
    struct summed_series *all = arena_alloc(timeline->arena, rows.count, sizeof *all);
    for (size_t i = 0; i < rows.count; i++) {
        all[i].series = timeline_read(timeline, &rows.items[i]);
        all[i].sum = sum_of(&all[i].series);
    }
    memory_sort(all, rows.count, sizeof *all, largest_sum_first);

    const struct series_row total = timeline_find(timeline, NULL);
    struct series rest = timeline_read(timeline, &total);
    struct series_list list = {0};
    for (size_t i = 0; i < MIN(rows.count, max); i++) {
        *ARENA_PUSH(timeline->arena, list) = all[i].series;
        rest.name = "others";
        for (size_t step = 0; step < rest.points.count; step++) {
            struct point *point = &rest.points.items[step];
            const double left =
                point->population - fmax(all[i].series.points.items[step].population, 0);
            /* Means of the same samples subtract exactly, but for rounding. Extremes do not. */
            point->population = point->peers = left < 1e-6 ? 0 : left;
            point->min = point->max = NAN;
        }
    }
    if (!list.count || sum_of(&rest) > 0)
        *ARENA_PUSH(timeline->arena, list) = rest;
    return list;
}

bool timeline_find_step(const struct timeline *timeline, bool last, size_t *step)
{
    for (size_t i = 0; i < timeline->buckets.count; i++) {
        *step = last ? timeline->buckets.count - 1 - i : i;
        if (timeline->uptime[*step].samples)
            return true;
    }
    return false;
}

int64_t timeline_first_sample(struct db *reader, struct arena *arena, enum series_kind kind)
{
    return db_series_find(reader, arena, &(struct series_key){.kind = kind}).first_at;
}

struct series_rows timeline_slices(struct db *reader, struct arena *arena, bool lines, int64_t max)
{
    return db_series_of_slices(reader, arena, lines, max);
}
