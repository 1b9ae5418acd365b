/* Charts over time: the geometry, for templates/parts/chart.html and plot.html to draw. */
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

/* Arrays have a value for each of the chart's steps, and NAN in a gap. */
struct chart_series {
    const char *name;
    const double *values;
    const double *lows; /* both or neither: drawn as a band, so that a mean hides no peak */
    const double *highs;
    bool stacked;      /* an area on top of the stacked ones before it, and otherwise a line */
    const char *style; /* NULL for the next colour */
};

struct chart {
    const char *id;
    const char *title;
    const struct timeline *timeline;
    enum chart_scale scale;
    const char *data_link;
    ARRAY_OF(struct chart_series) series;
};

/* Adds a series' population, with its extremes. */
void chart_add_population(struct chart *chart, const char *name, const struct series *series);

/* One `double` member of each point: CHART_COLUMN(arena, series, rank). */
#define CHART_COLUMN(arena, series, member) \
    chart_column((arena), (series), offsetof(struct point, member))
double *chart_column(struct arena *arena, const struct series *series, size_t offset);

/* Adds the chart to the view, under its id. */
void chart_show(struct view view, const struct chart *chart);

/* The path of a line without axes, 1,000 by 1,000, from the series' least to its greatest. */
const char *chart_trend(struct arena *arena, const struct series *series);
