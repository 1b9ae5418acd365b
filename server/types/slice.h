/* A slice selects peers, or their reports, by channel, version line and country. */
#pragma once

#include "base/types/name.h"
#include "base/types/version.h"

/* A member that is zeroed selects all. */
struct slice {
    struct name channel;
    struct version version; /* selects every version of the same line */
    uint16_t country;
};
