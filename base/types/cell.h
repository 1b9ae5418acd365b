/* Cells of the world's map, and rectangles of them. North is smaller y, and z is the level. */
#pragma once

#include "base/text/span.h"

enum {
    MAX_COORDINATE = 1000000000, /* either way from 0 */
};

#define EVERY_LEVEL INT64_MIN

struct cell {
    int32_t x;
    int32_t y;
    int32_t z;
};

/* Bits for the axes of a cell, in the order of cell_axis_names. */
enum {
    AXIS_X = 1 << 0,
    AXIS_Y = 1 << 1,
    AXIS_Z = 1 << 2,
    ALL_AXES = AXIS_X | AXIS_Y | AXIS_Z,
};

/* The properties that hold a position: "x", "y" and "z". */
extern const char *const cell_axis_names[3];

struct rectangle {
    int64_t x; /* of its north-west cell */
    int64_t y;
    int64_t width;
    int64_t height;
    int64_t z; /* or EVERY_LEVEL */
};

#define WHOLE_MAP \
    ((struct rectangle){-MAX_COORDINATE, -MAX_COORDINATE, 2 * MAX_COORDINATE + 1, \
                        2 * MAX_COORDINATE + 1, EVERY_LEVEL})

static inline bool cell_is_coordinate(int64_t number)
{
    return number >= -MAX_COORDINATE && number <= MAX_COORDINATE;
}

static inline bool cell_equal(struct cell a, struct cell b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* Returns the bit of the axis that a property holds, or 0 for any other property. */
static inline unsigned cell_axis_bit(const char *property)
{
    return property[0] >= 'x' && property[0] <= 'z' && !property[1] ? 1U << (property[0] - 'x') : 0;
}

/* `axis` is 0, 1 or 2 for x, y or z. */
static inline int32_t *cell_axis(struct cell *cell, size_t axis)
{
    return axis == 0 ? &cell->x : axis == 1 ? &cell->y : &cell->z;
}

/* Returns the square on the cell's level that reaches `radius` cells from it. */
static inline struct rectangle rectangle_around(struct cell cell, int64_t radius)
{
    return (struct rectangle){cell.x - radius, cell.y - radius, 2 * radius + 1, 2 * radius + 1,
                              cell.z};
}

static inline bool rectangle_holds(const struct rectangle *rectangle, struct cell cell)
{
    return cell.x >= rectangle->x && cell.x < rectangle->x + rectangle->width &&
           cell.y >= rectangle->y && cell.y < rectangle->y + rectangle->height &&
           (rectangle->z == EVERY_LEVEL || rectangle->z == cell.z);
}

bool rectangle_overlaps(const struct rectangle *a, const struct rectangle *b);

/* Parses X,Y,WIDTH,HEIGHT with an optional ,Z. Returns NULL, or an error that completes a sentence.
 */
const char *rectangle_parse(struct span text, struct rectangle *rectangle);

/* Returns the text that rectangle_parse() reads. */
const char *rectangle_format(struct arena *arena, const struct rectangle *rectangle);

/* Returns words such as "x 10 to 29, y 0 to 9 on level -1". */
const char *rectangle_describe(struct arena *arena, const struct rectangle *rectangle);
