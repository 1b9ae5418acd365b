/* A coat of arms for every name: a colour, a metal and a design, chosen by a hash of the name. */
#pragma once

#include "base/text/span.h"

/* Designs are drawn in these units, and cut to the shield. */
enum {
    SHIELD_WIDTH = 100,
    SHIELD_HEIGHT = 120,
};

#define SHIELD_PATH \
    "M0 6C18 6 36 4 50 0C64 4 82 6 100 6L100 58C100 88 78 108 50 120C22 108 0 88 0 58Z"

struct arms {
    uint32_t field; /* 0xRRGGBBAA */
    uint32_t charge;
    const char *design; /* a path */
};

/* Returns the arms for a name. They are the same on every server. */
struct arms arms_of(const char *name);
