/* Lays a card out as a scene. Missing rows take no space, and the others are centred vertically. It
 * measures text, so it is not for a network thread. */
#pragma once

#include "handlers/render/bars/card.h"
#include "handlers/render/bars/painter.h"

/* Returns the radius of the bar's corners. */
double layout_radius(const struct theme *theme, enum bar_size size);

/* Returns an empty scene of that size. */
struct scene layout_empty_scene(enum bar_size size);

struct scene layout_bar(struct arena *arena, struct painter *painter, const struct theme *theme,
                        enum bar_size size, const struct card *card);

/* Returns an hourglass on the theme's background, to stand in for a bar that is refused. It has no
 * text, so any thread may call this. */
struct scene layout_refusal(struct arena *arena, const struct theme *theme, enum bar_size size);
