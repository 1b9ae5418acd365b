/* Measuring text and painting scenes, with pango and cairo. Both are slow, so never on a network
 * thread. Fonts are loaded for each thread when it first needs them, and kept until it ends. */
#pragma once

#include "base/buffer.h"
#include "handlers/render/bars/scene.h"

struct painter;

/* With `for_pixels`, glyph widths are rounded, because cairo places glyphs on whole pixels.
 * Otherwise they are exact, as in a browser. Only the opening thread may use the painter. */
struct painter *painter_open(bool for_pixels);
void painter_close(struct painter *painter);

/* Sets the run's width and direction. */
void painter_measure(struct painter *painter, struct text_run *run);

/* If a measured run is wider than `max_width`, cuts it between two grapheme clusters and adds an
 * ellipsis. */
void painter_cut(struct painter *painter, struct arena *arena, struct text_run *run,
                 double max_width);

/* Appends the scene to `out` as a PNG. Returns false if cairo fails. `painter` may be NULL for a
 * scene without text, which loads no fonts. */
bool painter_paint_png(struct painter *painter, const struct scene *scene, struct buffer *out);
