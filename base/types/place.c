#include "base/types/place.h"

#include <math.h>

enum {
    SIDE = 1024, /* of the curve's square, which holds the world's 720 by 361 cells */
    COLUMNS = 720,
};

static uint32_t hilbert_distance(uint32_t x, uint32_t y)
{
    uint32_t distance = 0;
    for (uint32_t half = SIDE / 2; half; half /= 2) {
        const uint32_t right = (x & half) != 0;
        const uint32_t upper = (y & half) != 0;
        distance += half * half * (3 * right ^ upper);
        if (!upper) {
            /* The curve enters the two lower quarters mirrored along a diagonal. */
            const uint32_t flip = right ? SIDE - 1 : 0;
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
