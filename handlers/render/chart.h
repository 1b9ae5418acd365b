/* Charts over time. This module computes the paths, ticks and legend of a chart and adds them to a
 * view. templates/parts/chart.html and plot.html turn that into SVG:
 *
 *     struct chart chart = {"population_chart", "Population", &timeline, SCALE_AMOUNT, link};
 *     chart_add_population(&chart, "Fern", &series);
 *     chart_show(view, &chart);
 *
 * All memory comes from the arenas of the timeline and the view. Any thread may call. */
#pragma once

#include "handlers/render/view.h"
#include "server/history/timeline.h"

enum {
    CHART_COLOURS = 8,
};

enum chart_scale {
    SCALE_AMOUNT,
    SCALE_RANK,
    SCALE_PERCENT,
};

/* Each array has one value for each step of the chart's timeline, and NAN where there is a gap. */
struct chart_series {
    const char *name;
    const double *values;
    const double *lows; /* optional. With `highs`, they are drawn as a band around the line */
    const double *highs;
    bool stacked;      /* draws an area on top of the earlier stacked series, in place of a line */
    const char *style; /* a CSS class, or NULL for the next colour */
    bool as_bars;      /* for the only stacked series: a bar for each step, in place of the area */
};

struct chart {
    const char *id;
    const char *title;
    const struct timeline *timeline;
    enum chart_scale scale;
    const char *data_link; /* the API's address for the same figures, lacking only "&format=" */
    ARRAY_OF(struct chart_series) series;
};

/* Adds a line for the series' mean population, with a band from its minimum to its maximum. */
void chart_add_population(struct chart *chart, const char *name, const struct series *series);

/* Returns one `double` member of each point as an array: CHART_COLUMN(arena, series, rank). */
#define CHART_COLUMN(arena, series, member) \
    chart_column((arena), (series), offsetof(struct point, member))
double *chart_column(struct arena *arena, const struct series *series, size_t offset);

/* Adds the chart to the view, under its id. */
void chart_show(struct view view, const struct chart *chart);

/* Returns the SVG path of a sparkline, 1,000 by 1,000, scaled from the series' lowest population to
 * its highest. */
const char *chart_trend(struct arena *arena, const struct series *series);
