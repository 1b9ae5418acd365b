/* Rectangles of the world's map. */
#pragma once

#include "base/types/cell.h"
#include "handlers/wire/type.h"

extern const struct type type_coordinate; /* int64_t */
extern const struct type type_extent;     /* int64_t, a width or a height */
extern const struct type type_level; /* int64_t. "all" is EVERY_LEVEL, which is written as null */
/* struct rectangle, as an object. It is also read from the text X,Y,WIDTH,HEIGHT[,Z]. */
extern const struct type type_rectangle;

/* The five fields of a `struct rectangle rectangle`, directly among those of its owner. */
#define RECTANGLE_FIELDS(owner, flags) \
    FIELD_AS("x", owner, rectangle.x, &type_coordinate, REQUIRED | (flags), "The west edge."), \
        FIELD_AS("y", owner, rectangle.y, &type_coordinate, REQUIRED | (flags), \
                 "The north edge."), \
        FIELD_AS("width", owner, rectangle.width, &type_extent, REQUIRED | (flags)), \
        FIELD_AS("height", owner, rectangle.height, &type_extent, REQUIRED | (flags)), \
        FIELD_AS("z", owner, rectangle.z, &type_level, (flags), "The level. Null is every level.", \
                 "all")
