#include "handlers/render/chart.h"

#include "base/text/escape.h"
#include "handlers/render/axis.h"

#include <inttypes.h>
#include <math.h>

enum {
    SIDE = 1000, /* paths are drawn in a square of this size, which the SVG stretches to fit */
    TREND_POINTS = 48,
};

struct canvas {
    struct arena *arena;
    struct axis axis;
    size_t count;
    struct buffer path;
};

double *chart_column(struct arena *arena, const struct series *series, size_t offset)
{
    double *values = arena_alloc(arena, series->points.count, sizeof *values);
    for (size_t i = 0; i < series->points.count; i++)
        memcpy(&values[i], (const char *)&series->points.items[i] + offset, sizeof *values);
    return values;
}

void chart_add_population(struct chart *chart, const char *name, const struct series *series)
{
    struct arena *arena = chart->timeline->arena;
    *ARENA_PUSH(arena, chart->series) =
        (struct chart_series){name, CHART_COLUMN(arena, series, population),
                              CHART_COLUMN(arena, series, min), CHART_COLUMN(arena, series, max)};
}

/* `x` counts steps, so the middle of the first is 0.5. */
static void add_point(struct canvas *canvas, char command, double x, double value)
{
    buffer_add_char(&canvas->path, command);
    buffer_add_integer(&canvas->path, lround(SIDE * x / (double)canvas->count));
    buffer_add_char(&canvas->path, ' ');
    buffer_add_integer(&canvas->path, lround(SIDE * axis_place(&canvas->axis, value)));
}

/* Moves [start, end) to the next run of steps without a value if `gap` is set, and otherwise to the
 * next run with values. Returns false if there is none. */
static bool next_run(const double *values, size_t count, bool gap, size_t *start, size_t *end)
{
    for (*start = *end; *start < count && (bool)isnan(values[*start]) != gap;)
        ++*start;
    for (*end = *start; *end < count && (bool)isnan(values[*end]) == gap;)
        ++*end;
    return *start < count;
}

/* Returns the path through each run of two or more points. With `lone`, returns a path of dots for
 * the points that have a gap on both sides, which a line would not show. */
static const char *draw_line(struct canvas *canvas, const double *values, bool lone)
{
    for (size_t start, end = 0; next_run(values, canvas->count, false, &start, &end);) {
        if ((end - start == 1) != lone)
            continue;
        for (size_t i = start; i < end; i++)
            add_point(canvas, i == start ? 'M' : ' ', (double)i + 0.5, values[i]);
        buffer_add_text(&canvas->path, lone ? "h0" : "");
    }
    return view_take(canvas->arena, &canvas->path);
}

static const char *draw_area(struct canvas *canvas, const double *lows, const double *highs)
{
    for (size_t start, end = 0; next_run(highs, canvas->count, false, &start, &end);) {
        add_point(canvas, 'M', (double)start, highs[start]);
        for (size_t i = start; i < end; i++)
            add_point(canvas, ' ', (double)i + 0.5, highs[i]);
        add_point(canvas, ' ', (double)end, highs[end - 1]);
        add_point(canvas, ' ', (double)end, lows ? lows[end - 1] : 0);
        for (size_t i = end; lows && i-- > start;)
            add_point(canvas, ' ', (double)i + 0.5, lows[i]);
        add_point(canvas, ' ', (double)start, lows ? lows[start] : 0);
        buffer_add_char(&canvas->path, 'z');
    }
    return view_take(canvas->arena, &canvas->path);
}

static const char *draw_bars(struct canvas *canvas, const double *values)
{
    for (size_t i = 0; i < canvas->count; i++) {
        if (!(values[i] > 0))
            continue;
        add_point(canvas, 'M', (double)i, 0);
        add_point(canvas, ' ', (double)i, values[i]);
        add_point(canvas, ' ', (double)i + 1, values[i]);
        add_point(canvas, ' ', (double)i + 1, 0);
        buffer_add_char(&canvas->path, 'z');
    }
    return view_take(canvas->arena, &canvas->path);
}

static const char *draw_downtime(struct canvas *canvas, const struct timeline *timeline)
{
    double *top = arena_alloc(canvas->arena, canvas->count, sizeof *top);
    double *bottom = arena_alloc(canvas->arena, canvas->count, sizeof *bottom);
    for (size_t i = 0; i < canvas->count; i++) {
        top[i] = timeline->uptime[i].samples ? NAN : canvas->axis.top;
        bottom[i] = canvas->axis.bottom;
    }
    return draw_area(canvas, bottom, top);
}

/* Fills `tops` with the upper edge of each series. Returns the highest value, or NAN if there is
 * none. */
static double find_tops(const struct chart *chart, size_t count, const double **tops)
{
    double max = NAN;
    const double *below = NULL;
    for (size_t s = 0; s < chart->series.count; s++) {
        const struct chart_series *series = &chart->series.items[s];
        tops[s] = series->highs ? series->highs : series->values;
        if (series->stacked) {
            double *sums = arena_alloc(chart->timeline->arena, count, sizeof *sums);
            for (size_t i = 0; i < count; i++)
                sums[i] = series->values[i] + (below ? below[i] : 0);
            tops[s] = below = sums;
        }
        for (size_t i = 0; i < count; i++)
            max = fmax(max, tops[s][i]);
    }
    return max;
}

static bool has_band(const struct chart_series *series, size_t count)
{
    for (size_t i = 0; series->highs && i < count; i++)
        if (series->highs[i] > series->lows[i])
            return true;
    return false;
}

static const char *style_of(const struct chart *chart, size_t index)
{
    const char *style = chart->series.items[index].style;
    return style ? style : arena_format(chart->timeline->arena, "s%zu", index % CHART_COLOURS);
}

/* Areas and bars of no height cannot be seen, so with `is_zero` every series is drawn as a line. */
static void show_series(struct view shown, const struct chart *chart, struct canvas *canvas,
                        const double *const *tops, bool is_zero)
{
    const struct view list = view_list(shown, "series");
    const double *below = NULL;
    bool banded = false;
    for (size_t s = 0; s < chart->series.count; s++) {
        const struct chart_series *series = &chart->series.items[s];
        const struct view one = view_item(list);
        view_text(one, "name", series->name);
        view_text(one, "style", style_of(chart, s));
        const bool stacked = series->stacked && !is_zero;
        view_flag(one, "stacked", stacked);
        if (stacked) {
            view_text(one, "layer",
                      series->as_bars ? draw_bars(canvas, tops[s])
                                      : draw_area(canvas, below, tops[s]));
            below = tops[s];
            continue;
        }
        view_text(one, "line", draw_line(canvas, series->values, false));
        view_text(one, "lone", draw_line(canvas, series->values, true));
        if (chart->series.count == 1 && chart->scale == SCALE_AMOUNT)
            view_text(one, "under", draw_area(canvas, NULL, series->values));
        if (has_band(series, canvas->count)) {
            view_text(one, "band", draw_area(canvas, series->lows, series->highs));
            banded = true;
        }
    }
    view_flag(shown, "banded", banded);
}

static void add_json_values(struct buffer *json, const char *name, const double *values,
                            size_t count)
{
    buffer_format(json, ",\"%s\":[", name);
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            buffer_add_text(json, "null");
        else
            buffer_add_decimal(json, values[i] < 100 ? values[i] : round(values[i]), 1);
        buffer_add_char(json, i + 1 < count ? ',' : ']');
    }
}

/* Returns the chart's values as JSON, from which portal.js shows the values under the pointer. */
static const char *hover_json(const struct chart *chart, struct canvas *canvas, const char *prefix,
                              const char *suffix)
{
    struct buffer *json = &canvas->path;
    buffer_format(json,
                  "{\"from\":%" PRId64 ",\"step\":%" PRId64
                  ",\"prefix\":\"%s\",\"suffix\":\"%s\",\"series\":[",
                  chart->timeline->buckets.from, chart->timeline->buckets.width, prefix, suffix);
    for (size_t s = 0; s < chart->series.count; s++) {
        const struct chart_series *series = &chart->series.items[s];
        buffer_format(json, "%s{\"style\":\"%s\",\"name\":\"", s ? "," : "", style_of(chart, s));
        escape_json(json, span_of(series->name));
        buffer_add_char(json, '"');
        add_json_values(json, "values", series->values, canvas->count);
        if (has_band(series, canvas->count))
            add_json_values(json, "peaks", series->highs, canvas->count);
        buffer_add_char(json, '}');
    }
    buffer_add_text(json, "]}");
    return view_take(canvas->arena, json);
}

static const char *format_step(struct arena *arena, int64_t step)
{
    static const struct {
        int64_t length;
        const char *name;
    } units[] = {{DAY, "day"}, {HOUR, "hour"}, {MINUTE, "minute"}, {SECOND, "second"}};
    size_t unit = 0;
    while (unit + 1 < COUNT_OF(units) && step % units[unit].length)
        unit++;
    const int64_t count = step / units[unit].length;
    return count == 1 ? units[unit].name
                      : arena_format(arena, "%" PRId64 " %ss", count, units[unit].name);
}

void chart_show(struct view view, const struct chart *chart)
{
    const struct buckets *steps = &chart->timeline->buckets;
    const struct view shown = view_object(view, chart->id);
    view_text(shown, "id", chart->id);
    view_text(shown, "heading", chart->title);
    view_text(shown, "data_link", chart->data_link);

    const double **tops = arena_alloc(view.arena, chart->series.count, sizeof *tops);
    const double max = find_tops(chart, steps->count, tops);
    view_flag(shown, "has_data", !isnan(max));
    if (isnan(max))
        return;

    const char *prefix = chart->scale == SCALE_RANK ? "#" : "";
    const char *suffix = chart->scale == SCALE_PERCENT ? "%" : "";
    struct canvas canvas = {view.arena, .count = steps->count};
    canvas.axis = chart->scale == SCALE_RANK      ? axis_of_ranks(max)
                  : chart->scale == SCALE_PERCENT ? (struct axis){0, 100, 25}
                                                  : axis_of_amounts(max);
    axis_add_value_ticks(view_list(shown, "value_ticks"), &canvas.axis, prefix, suffix);
    view_flag(shown, "has_times",
              axis_add_time_ticks(view_list(shown, "time_ticks"), steps->from,
                                  steps->from + steps->width * (int64_t)steps->count));
    view_text(shown, "step", format_step(view.arena, steps->width));
    view_text(shown, "downtime", draw_downtime(&canvas, chart->timeline));
    view_text(shown, "json", hover_json(chart, &canvas, prefix, suffix));
    view_flag(shown, "is_zero", max == 0);
    show_series(shown, chart, &canvas, tops, max == 0);
}

const char *chart_trend(struct arena *arena, const struct series *series)
{
    const size_t group = MAX((series->points.count + TREND_POINTS - 1) / TREND_POINTS, 1);
    struct canvas canvas = {arena, {NAN, NAN, 0}, (series->points.count + group - 1) / group, {0}};
    double *means = arena_alloc(arena, canvas.count, sizeof *means);
    for (size_t i = 0; i < canvas.count; i++) {
        double known = 0;
        for (size_t j = i * group; j < MIN((i + 1) * group, series->points.count); j++)
            if (!isnan(series->points.items[j].population)) {
                means[i] += series->points.items[j].population;
                known++;
            }
        means[i] = known > 0 ? means[i] / known : NAN;
        canvas.axis.bottom = fmin(canvas.axis.bottom, means[i] - 0.5);
        canvas.axis.top = fmax(canvas.axis.top, means[i] + 0.5);
    }
    return draw_line(&canvas, means, false);
}
