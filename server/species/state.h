/* The private state of the catalogue. It does not change once it is open. */
#pragma once

#include "server/species/catalog.h"

struct species_catalog {
    const struct services *services;
    struct rules *rules;
    struct census *census;
    struct ranking *ranking;
};
