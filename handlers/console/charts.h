/* The console's charts, for {{>console/chart}}, and the range of time that they cover. */
#pragma once

#include "handlers/console/console.h"
#include "handlers/render/chart.h"
#include "server/moderation/spikes.h"

/* How far back a page looks. The query's `range` selects one. */
struct console_range {
    const char *name;
    const char *label;
    const char *words; /* such as "the last 24 hours" */
    int64_t length;
};

/* Returns the query's range, or 24 hours. Adds `period`, and `ranges` for {{>console/ranges}}. */
const struct console_range *console_show_ranges(struct call *call, struct view view);

/* Opens the timeline of everything from a time until now. */
struct problem console_open_timeline(struct call *call, enum series_kind kind, int64_t from,
                                     struct timeline *timeline);

/* Returns a value for each step, to add counts to: 0, or NAN where the server was down. */
double *console_new_counts(const struct timeline *timeline);
void console_add_count(const struct timeline *timeline, double *counts, int64_t at, int64_t count);

/* Adds the chart, with bars for the counts, and their sum as its `note`. */
void console_show_counts(struct view view, struct chart chart, const double *counts,
                         const char *style);

/* A chart of populations in which each part is a link to who reported then. */
struct population_chart {
    const struct timeline *timeline;
    const struct console_range *range;
    const struct name *species; /* NULL for all creatures */
    struct spikes spikes;       /* these are marked */
    const int64_t *from;        /* the period that is selected, or NULL */
    const int64_t *to;
};

/* Adds it as `population_chart`. */
void console_show_population(struct view view, const struct population_chart *population);

/* Adds `link`, `species`, `peak`, `usual` and `time` for {{>console/spike}}. */
void console_show_spike(struct view view, const struct spike *spike,
                        const struct console_range *range);
