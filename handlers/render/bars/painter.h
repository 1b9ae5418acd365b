/* Measuring text and painting scenes, with pango and cairo. Both are slow, so never on a network
 * thread. Fonts are loaded for each thread when it first needs them, and kept until it ends. */
#pragma once

#include "base/buffer.h"
#include "handlers/render/bars/scene.h"

struct brush;

/* For pixels, each letter has a whole width, since cairo draws none between two. Otherwise widths
 * are exact, as in a browser. */
struct brush *brush_open(bool for_pixels);
void brush_close(struct brush *brush);

/* Sets the run's width and direction. */
void brush_measure(struct brush *brush, struct run *run);

/* Where a measured run is wider than `room`, cuts it between two characters as a reader sees them,
 * and ends it with an ellipsis. */
void brush_cut(struct brush *brush, struct arena *arena, struct run *run, double room);

/* False if cairo fails. */
bool brush_paint_png(struct brush *brush, const struct scene *scene, struct buffer *out);
