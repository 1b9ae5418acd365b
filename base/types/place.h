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

/* The cell's number along a Hilbert curve, on which near numbers are near places. PLACE_NOWHERE for
 * a position that is not on Earth. Numbers are stored, so the curve must not change. */
uint32_t place_cell(const struct position *position);

/* Two letters in either case, or 0 for anything else. */
uint16_t place_country(struct span code);
/* In capitals, and empty for 0. Returns `code`. */
char *place_country_code(uint16_t country, char code[PLACE_COUNTRY_SIZE]);
