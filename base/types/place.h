/* Where a peer is: a cell of half a degree, and a country. */
#pragma once

#include "base/text/span.h"

enum {
    PLACE_NOWHERE = 0,
    PLACE_SIDE = 1024,
    PLACE_CELL_BITS = 21,
    PLACE_COUNTRY_SIZE = 3,
};

struct position {
    double lat;
    double lon;
};

struct place {
    uint32_t cell;    /* or PLACE_NOWHERE */
    uint16_t country; /* or 0 */
};

/* Returns the cell's number along a Hilbert curve, on which close numbers are close places. Returns
 * PLACE_NOWHERE for a position that is out of range. The numbers are stored, so the curve must not
 * change. */
uint32_t place_cell(const struct position *position);

/* Returns the centre of a cell, which must not be PLACE_NOWHERE. */
struct position place_position(uint32_t cell);

/* The curve fills a square of PLACE_SIDE by PLACE_SIDE cells, of which the world takes a part. Any
 * `side` * `side` cells from `first` on fill a smaller square, if `side` is a power of two and
 * `first` - 1 is a multiple of their count. This returns the angle in radians between `from` and
 * the nearest of them, or a smaller one. It is exact if `side` is 1. */
double place_distance(const struct position *from, uint32_t first, uint32_t side);

/* Packs a country code of two letters, in either case. Returns 0 for any other text. */
uint16_t place_country(struct span code);
/* Writes the country code in capitals, or "" for 0, and returns `code`. */
char *place_country_code(uint16_t country, char code[PLACE_COUNTRY_SIZE]);
