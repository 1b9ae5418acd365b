#include "base/types/cell.h"

#include <inttypes.h>

const char *const cell_axis_names[3] = {"x", "y", "z"};

bool rectangle_overlaps(const struct rectangle *a, const struct rectangle *b)
{
    return a->x < b->x + b->width && b->x < a->x + a->width && a->y < b->y + b->height &&
           b->y < a->y + a->height && (a->z == b->z || a->z == EVERY_LEVEL || b->z == EVERY_LEVEL);
}

const char *rectangle_parse(struct span text, struct rectangle *rectangle)
{
    static const char *const expected = "must be X,Y,WIDTH,HEIGHT or X,Y,WIDTH,HEIGHT,Z in whole "
                                        "numbers, such as 100,0,40,30,-1";
    int64_t numbers[5] = {[4] = EVERY_LEVEL};
    size_t count = 0;
    for (struct span piece; span_split(&text, ',', &piece); count++)
        if (count == COUNT_OF(numbers) || !span_to_integer(span_trim(piece), &numbers[count]))
            return expected;
    if (count < 4)
        return expected;
    *rectangle = (struct rectangle){numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]};
    if (rectangle->width < 1 || rectangle->height < 1)
        return "must have a width and a height of 1 or more";
    if (!cell_is_coordinate(rectangle->x) || !cell_is_coordinate(rectangle->y) ||
        MAX(rectangle->width, rectangle->height) > WHOLE_MAP.width ||
        (count == 5 && !cell_is_coordinate(rectangle->z)))
        return "must lie within 1000000000 cells of 0";
    return NULL;
}

const char *rectangle_format(struct arena *arena, const struct rectangle *rectangle)
{
    const char *text =
        arena_format(arena, "%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64, rectangle->x,
                     rectangle->y, rectangle->width, rectangle->height);
    return rectangle->z == EVERY_LEVEL ? text
                                       : arena_format(arena, "%s,%" PRId64, text, rectangle->z);
}

const char *rectangle_describe(struct arena *arena, const struct rectangle *rectangle)
{
    return arena_format(
        arena, "x %" PRId64 " to %" PRId64 ", y %" PRId64 " to %" PRId64 " on %s", rectangle->x,
        rectangle->x + rectangle->width - 1, rectangle->y, rectangle->y + rectangle->height - 1,
        rectangle->z == EVERY_LEVEL ? "every level"
                                    : arena_format(arena, "level %" PRId64, rectangle->z));
}
