/* Measuring text and painting scenes, with pango and cairo. Both are slow, so never on a network
 * thread. Fonts are loaded for each thread when it first needs them, and kept until it ends. */
#pragma once

#include "base/buffer.h"
#include "handlers/render/bars/scene.h"

struct painter;

/* For pixels, each letter has a whole width, since cairo draws none between two. Otherwise widths
 * are exact, as in a browser. */
struct painter *painter_open(bool for_pixels);
void painter_close(struct painter *painter);

/* Sets the run's width and direction. */
void painter_measure(struct painter *painter, struct run *run);

/* Where a measured run is wider than `room`, cuts it between two characters as a reader sees them,
 * and ends it with an ellipsis. */
void painter_cut(struct painter *painter, struct arena *arena, struct run *run, double room);

/* False if cairo fails. */
bool painter_paint_png(struct painter *painter, const struct scene *scene, struct buffer *out);
