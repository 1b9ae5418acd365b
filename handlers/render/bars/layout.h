/* From what a bar says to where it stands. Rows that are missing take no room, and the others are
 * centred. */
#pragma once

#include "handlers/render/bars/card.h"
#include "handlers/render/bars/painter.h"

/* An empty scene of that size. */
struct scene layout_frame(enum bar_size size);

struct scene layout_bar(struct arena *arena, struct painter *painter, const struct theme *theme,
                        enum bar_size size, const struct card *card);
