/* Where a peer is: a cell of half a degree, and a country. */
#pragma once

#include "base/text/span.h"

enum {
    PLACE_NOWHERE = 0,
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

/* Packs a country code of two letters, in either case. Returns 0 for any other text. */
uint16_t place_country(struct span code);
/* Writes the country code in capitals, or "" for 0, and returns `code`. */
char *place_country_code(uint16_t country, char code[PLACE_COUNTRY_SIZE]);
