/* The private state of the catalogue. It does not change once it is open. */
#pragma once

#include "server/species/catalog.h"

struct species_catalog {
    const struct services *services;
    struct rules *rules;
    struct census *census;
    /* After the server was down, the species of its last sample live until the peers have had the
     * time to report again. */
    int64_t last_sample_at;
    int64_t outage_grace_until; /* on the steady clock */
};
