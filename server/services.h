/* The services that every subject uses. They outlive all subjects, and any thread may use them. */
#pragma once

#include "server/geo/geo.h"
#include "server/settings/settings.h"
#include "server/store/store.h"

struct services {
    struct snapshot_slot settings;
    const struct clock *clock;
    const struct log *log;
    struct store *store;
    struct geo *geo;
    struct secret secret; /* the data folder's key for hashes */
};

/* Returns the settings in force. A reload replaces them with others that differ only in the LIVE
 * rows of the table, and the old ones stay valid until the server closes. */
static inline const struct settings *services_settings(const struct services *services)
{
    return snapshot_current(&services->settings);
}
