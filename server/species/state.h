/* The private state of the catalogue. */
#pragma once

#include "base/types/network_quota.h"
#include "server/species/catalog.h"

struct species_catalog {
    const struct services *services;
    struct rules *rules;
    struct ranking *ranking;
    struct network_quota reintroductions; /* only the store's thread uses it */
};
