/* The cities that simulated players live in. The data is from GeoNames (CC BY 4.0), as Debian's
 * libtimezonemap-data installs it. */
#pragma once

#include "base/problem.h"
#include "base/random.h"
#include "base/types/place.h"

#define CITIES_PATH "/usr/share/libtimezonemap/ui/cities15000.txt"

struct city {
    struct position position;
    uint16_t country;
    uint64_t cumulative_population; /* of this city and all before it in the list */
};

struct cities {
    struct city *items;
    size_t count;
};

/* Reads the list into `arena`. On success it has at least one city. */
struct problem cities_read(struct arena *arena, struct cities *cities);

/* Picks a city at random, weighted by population. */
const struct city *cities_pick(const struct cities *cities, struct random *random);
