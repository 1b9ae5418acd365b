/* Round ticks for charts' axes. */
#pragma once

#include "handlers/render/view.h"

/* Values from `bottom` to `top`, which may be the lower number. */
struct axis {
    double bottom;
    double top;
    double step;
};

/* From 0 to a round number at or above `most`. */
struct axis axis_of_amounts(double max);
/* With first place on top. */
struct axis axis_of_ranks(double worst);

/* From 0 at the top to 1 at the bottom. */
double axis_place(const struct axis *axis, double value);

/* Both add ticks with `at` (a percentage) and `label` to a list. */
void axis_add_value_ticks(struct view list, const struct axis *axis, const char *prefix,
                          const char *suffix);
/* These also have `odd`, and `instant` where the label is a time of day. Returns whether it is. */
bool axis_add_time_ticks(struct view list, int64_t from, int64_t to);
