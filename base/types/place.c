#include "base/types/place.h"

#include <math.h>

enum {
    COLUMNS = 720, /* the world has 720 by 361 cells */
};

#define RADIANS_PER_DEGREE (M_PI / 180)

static uint32_t hilbert_distance(uint32_t x, uint32_t y)
{
    uint32_t distance = 0;
    for (uint32_t half = PLACE_SIDE / 2; half; half /= 2) {
        const uint32_t right = (x & half) != 0;
        const uint32_t upper = (y & half) != 0;
        distance += half * half * (3 * right ^ upper);
        if (!upper) {
            /* The curve enters the two lower quarters mirrored along a diagonal. */
            const uint32_t flip = right ? PLACE_SIDE - 1 : 0;
            const uint32_t old_x = x;
            x = y ^ flip;
            y = old_x ^ flip;
        }
    }
    return distance;
}

uint32_t place_cell(const struct position *position)
{
    if (!(fabs(position->lat) <= 90 && fabs(position->lon) <= 180))
        return PLACE_NOWHERE;
    const uint32_t column = (uint32_t)lround((position->lon + 180) * 2) % COLUMNS;
    const uint32_t row = (uint32_t)lround((position->lat + 90) * 2);
    return 1 + hilbert_distance(column, row);
}

struct grid_point {
    uint32_t x;
    uint32_t y;
};

/* The inverse of hilbert_distance(). */
static struct grid_point hilbert_point(uint32_t distance)
{
    struct grid_point point = {0, 0};
    for (uint32_t side = 1; side < PLACE_SIDE; side *= 2, distance /= 4) {
        const uint32_t right = distance >> 1 & 1;
        const uint32_t upper = (distance ^ right) & 1;
        const uint32_t flip = right ? side - 1 : 0;
        if (!upper)
            point = (struct grid_point){point.y ^ flip, point.x ^ flip};
        point.x += side * right;
        point.y += side * upper;
    }
    return point;
}

struct position place_position(uint32_t cell)
{
    const struct grid_point point = hilbert_point(cell - 1);
    return (struct position){point.y / 2.0 - 90, point.x / 2.0 - 180};
}

/* The haversine formula. */
static double angle_between(const struct position *a, const struct position *b)
{
    const double north = sin((a->lat - b->lat) * RADIANS_PER_DEGREE / 2);
    const double east = sin((a->lon - b->lon) * RADIANS_PER_DEGREE / 2);
    const double scale = cos(a->lat * RADIANS_PER_DEGREE) * cos(b->lat * RADIANS_PER_DEGREE);
    return 2 * asin(sqrt(fmin(fabs(north * north + scale * east * east), 1)));
}

double place_distance(const struct position *from, uint32_t first, uint32_t side)
{
    const struct grid_point point = hilbert_point(first - 1);
    const double reach = (side - 1) / 4.0; /* in degrees, from the centre to an edge */
    const struct position centre = {(point.y & ~(side - 1)) / 2.0 - 90 + reach,
                                    (point.x & ~(side - 1)) / 2.0 - 180 + reach};
    /* A degree of longitude is never longer than one of latitude. */
    return fmax(angle_between(from, &centre) - M_SQRT2 * reach * RADIANS_PER_DEGREE, 0);
}

uint16_t place_country(struct span code)
{
    uint16_t country = 0;
    for (size_t i = 0; i < code.length; i++) {
        const char letter = (char)(code.data[i] & ~0x20);
        if (letter < 'A' || letter > 'Z')
            return 0;
        country = (uint16_t)(country << 8 | letter);
    }
    return code.length == 2 ? country : 0;
}

char *place_country_code(uint16_t country, char code[PLACE_COUNTRY_SIZE])
{
    code[0] = (char)(country >> 8);
    code[1] = (char)(country & 0xff);
    code[2] = '\0';
    return code;
}
