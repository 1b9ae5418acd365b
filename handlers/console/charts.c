#include "handlers/console/charts.h"

#include <math.h>

enum {
    CHART_POINTS = 241,
    DEFAULT_RANGE = 1,
    MIN_SAMPLES_SHOWN = 24,
    PICKED_PARTS = 24, /* a chart is cut into about this many links */
};

/* Of the chart's width, so that a finger can hit the mark of a short spike. */
#define MIN_MARK_PERCENT 4.0

static const struct console_range ranges[] = {
    {"1h", "Hour", "the last hour", HOUR},
    {"24h", "Day", "the last 24 hours", DAY},
    {"7d", "Week", "the last 7 days", 7 * DAY},
    {"30d", "Month", "the last 30 days", 30 * DAY},
};

const struct console_range *console_show_ranges(struct call *call, struct view view)
{
    const char *asked = console_value(request_query(call->request), "range");
    const struct console_range *chosen = &ranges[DEFAULT_RANGE];
    for (size_t i = 0; asked && i < COUNT_OF(ranges); i++)
        if (span_is(span_of(asked), ranges[i].name))
            chosen = &ranges[i];
    const struct view list = view_list(view, "ranges");
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        const struct view tab = view_item(list);
        view_text(tab, "label", ranges[i].label);
        view_text(tab, "query",
                  page_query(call, "range,from,to,page,done,again", "range", ranges[i].name));
        view_flag(tab, "current", chosen == &ranges[i]);
    }
    view_text(view, "period", chosen->words);
    view_text(view, "range", chosen->name);
    return chosen;
}

struct problem console_open_timeline(struct call *call, enum series_kind kind, int64_t from,
                                     struct timeline *timeline)
{
    /* A young server's history is not squeezed into the end of a long range. */
    from = MAX(from, MIN(timeline_first_sample(call->reader, call->arena, SERIES_POPULATION),
                         call->caller->now.wall -
                             MIN_SAMPLES_SHOWN * app_settings(call->app)->census.interval));
    *timeline = (struct timeline){call->reader, app_settings(call->app), call->arena};
    return timeline_open(timeline, kind, &(struct slice){.country = 0},
                         &(struct timeline_range){.from = &from}, call->caller->now.wall,
                         CHART_POINTS);
}

double *console_new_counts(const struct timeline *timeline)
{
    double *counts = arena_alloc(timeline->arena, timeline->buckets.count, sizeof *counts);
    for (size_t i = 0; i < timeline->buckets.count; i++)
        counts[i] = timeline->uptime[i].samples ? 0 : NAN;
    return counts;
}

void console_add_count(const struct timeline *timeline, double *counts, int64_t at, int64_t count)
{
    const int64_t step = (at - timeline->buckets.from) / timeline->buckets.width;
    if (count && step >= 0 && step < (int64_t)timeline->buckets.count)
        counts[step] = fmax(counts[step], 0) + (double)count;
}

/* Shows the chart, and returns its object in the view. */
static struct view show(struct view view, const struct chart *chart)
{
    chart_show(view, chart);
    return (struct view){view.arena, view.node->last};
}

void console_show_counts(struct view view, struct chart chart, const double *counts,
                         const char *style)
{
    double sum = 0;
    for (size_t i = 0; i < chart.timeline->buckets.count; i++)
        sum += fmax(counts[i], 0);
    *ARENA_PUSH(view.arena, chart.series) =
        (struct chart_series){chart.title, counts, .stacked = true, style, .as_bars = true};
    view_format(show(view, &chart), "note", "%s in all", view_grouped(view.arena, llround(sum)));
}

static const char *link_to_period(struct arena *arena, const struct console_range *range,
                                  const char *species, int64_t from, int64_t to)
{
    const char *place =
        CONSOLE_LINK(arena, "/moderation", "range", range->name, "species", species, "from",
                     console_timestamp(arena, from), "to", console_timestamp(arena, to));
    return arena_format(arena, "%s#senders", place);
}

/* Adds `x` and `width`, in percent of the chart. */
static void place_on_chart(struct view view, const struct buckets *steps, int64_t from, int64_t to,
                           double min_width)
{
    const double length = (double)steps->width * (double)steps->count;
    const double left = fmin(fmax(100 * (double)(from - steps->from) / length, 0), 100);
    const double right = fmin(fmax(100 * (double)(to - steps->from) / length, 0), 100);
    const double width = fmax(right - left, min_width);
    view_format(view, "x", "%.2f", fmin(fmax((left + right - width) / 2, 0), 100 - width));
    view_format(view, "width", "%.2f", width);
}

void console_show_spike(struct view view, const struct spike *spike,
                        const struct console_range *range)
{
    const char *species = spike->species.key ? spike->species.shown : NULL;
    view_text(view, "link", link_to_period(view.arena, range, species, spike->from, spike->to));
    view_text(view, "species", species);
    view_count(view, "peak", spike->peak);
    view_count(view, "usual", spike->usual);
    view_time(view, "time", spike->from);
}

static void show_links(struct view shown, const struct population_chart *population)
{
    const struct buckets *steps = &population->timeline->buckets;
    const struct name *species = population->species;
    const int64_t end = steps->from + steps->width * (int64_t)steps->count;
    const int64_t width = steps->width * (int64_t)MAX(steps->count / PICKED_PARTS, 1);
    const struct view picks = view_list(shown, "picks");
    for (int64_t at = steps->from; at < end; at += width) {
        const struct view pick = view_item(picks);
        place_on_chart(pick, steps, at, at + width, 0);
        view_text(pick, "link",
                  link_to_period(shown.arena, population->range, species ? species->shown : NULL,
                                 at, at + width));
    }
    const struct view marks = view_list(shown, "marks");
    for (size_t i = population->spikes.count; i-- > 0;) {
        const struct spike *spike = &population->spikes.items[i];
        if (species && (!spike->species.key || strcmp(spike->species.key, species->key) != 0))
            continue;
        const struct view mark = view_item(marks);
        place_on_chart(mark, steps, spike->from, spike->to, MIN_MARK_PERCENT);
        console_show_spike(mark, spike, population->range);
    }
    if (population->from || population->to)
        place_on_chart(view_object(shown, "selection"), steps,
                       population->from ? *population->from : steps->from,
                       population->to ? *population->to : end, 0.5);
}

void console_show_population(struct view view, const struct population_chart *population)
{
    const struct series_row row = timeline_find(population->timeline, population->species);
    const struct series series = timeline_read(population->timeline, &row);
    struct chart chart = {"population_chart", "Population", population->timeline, SCALE_AMOUNT};
    chart_add_population(&chart, population->species ? series.name : "All creatures", &series);
    const struct view shown = show(view, &chart);
    view_text(shown, "note", "Pick a part of the chart to see who reported then");
    view_flag(shown, "has_links", true);
    if (population->timeline->buckets.count)
        show_links(shown, population);
}
