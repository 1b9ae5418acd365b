#include "handlers/render/bars/scene.h"

#include <math.h>
#include <string.h>

/* How far short of a corner the control points of a quarter circle lie. */
#define CORNER_CONTROL 0.448
#define MAX_COORDINATE 10000

static bool take_number(struct span *rest, double *number)
{
    *rest = span_trim(*rest);
    span_skip(rest, ",");
    *rest = span_trim(*rest);
    size_t length = span_skip(&(struct span){rest->data, rest->length}, "-");
    while (length < rest->length && rest->data[length] && strchr("0123456789.", rest->data[length]))
        length++;
    const struct span digits = {rest->data, length};
    *rest = (struct span){rest->data + length, rest->length - length};
    return span_to_number(digits, number) && fabs(*number) <= MAX_COORDINATE;
}

bool path_next(struct span *rest, struct path_step *step)
{
    *rest = span_trim(*rest);
    if (!rest->length || !strchr("MLCZ", rest->data[0]))
        return false;
    step->verb = rest->data[0];
    struct span after = {rest->data + 1, rest->length - 1};
    const size_t count = step->verb == 'Z' ? 0 : step->verb == 'C' ? 6 : 2;
    for (size_t i = 0; i < count; i++)
        if (!take_number(&after, &step->numbers[i]))
            return false;
    *rest = after;
    return true;
}

const char *path_of_box(struct arena *arena, double x, double y, double width, double height,
                        double radius)
{
    const double r = MIN(radius, MIN(width, height) / 2);
    const double s = r * CORNER_CONTROL;
    const double right = x + width;
    const double bottom = y + height;
#define SIDE_AND_CORNER "L%.4g %.4gC%.4g %.4g %.4g %.4g %.4g %.4g"
    // clang-format off
    return arena_format(
        arena, "M%.4g %.4g" SIDE_AND_CORNER SIDE_AND_CORNER SIDE_AND_CORNER SIDE_AND_CORNER "Z",
        x + r, y,
        right - r, y,       right - s, y,       right, y + s,       right, y + r,
        right, bottom - r,  right, bottom - s,  right - s, bottom,  right - r, bottom,
        x + r, bottom,      x + s, bottom,      x, bottom - s,      x, bottom - r,
        x, y + r,           x, y + s,           x + s, y,           x + r, y);
    // clang-format on
}
