/* What every subject is built from. It outlives them all. */
#pragma once

#include "server/geo/geo.h"
#include "server/settings/settings.h"
#include "server/store/store.h"

struct services {
    /* A reload puts others in their place, which differ only in the table's LIVE rows. The old ones
     * stay valid. */
    const struct settings *_Atomic settings;
    const struct clock *clock;
    const struct log *log;
    struct store *store;
    struct geo *geo;
    struct rules *rules;
    struct secret secret; /* the data folder's own */
};
