/* Lays a card out as a scene. Missing rows take no space, and the others are centred vertically. It
 * measures text, so it is not for a network thread. */
#pragma once

#include "handlers/render/bars/card.h"
#include "handlers/render/bars/painter.h"

/* An empty scene of that size. */
struct scene layout_empty_scene(enum bar_size size);

struct scene layout_bar(struct arena *arena, struct painter *painter, const struct theme *theme,
                        enum bar_size size, const struct card *card);
