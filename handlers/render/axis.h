/* The axes of a chart, with ticks at round values and times. Any thread may call. */
#pragma once

#include "handlers/render/view.h"

/* The values at the bottom and at the top of a chart. For ranks, `top` is the lower number. */
struct axis {
    double bottom;
    double top;
    double step; /* from one tick to the next */
};

/* Returns an axis from 0 up to a round number at or above `max`. */
struct axis axis_of_amounts(double max);
/* Returns an axis with rank 1 at the top. */
struct axis axis_of_ranks(double worst);

/* Returns where the value lies on the axis, from 0 at the top to 1 at the bottom. */
double axis_place(const struct axis *axis, double value);

/* Adds an object for each tick to the list, with `at` (a percentage of the height) and `label`. */
void axis_add_value_ticks(struct view list, const struct axis *axis, const char *prefix,
                          const char *suffix);
/* Adds the ticks of a time axis, in UTC, with `at`, `label` and `odd` (every second tick, which
 * narrow screens hide). So that portal.js can show local time, a tick has its time as `instant` if
 * it is to be relabelled, or as `clock` if it is to be moved. Returns whether the labels are times
 * of day. */
bool axis_add_time_ticks(struct view list, int64_t from, int64_t to);
