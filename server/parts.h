/* What every subject is built from. It outlives them all, and does not change. */
#pragma once

#include "server/peers/geo.h"
#include "server/settings/settings.h"
#include "server/store/store.h"

struct parts {
    const struct settings *settings;
    const struct clock *clock;
    const struct log *log;
    struct store *store;
    struct geo *geo;
    struct rules *rules;
    struct secret secret; /* the data folder's own */
};
