/* Real cities, from GeoNames (CC BY 4.0) as Debian's libtimezonemap-data installs them. */
#pragma once

#include "base/problem.h"
#include "base/random.h"
#include "base/types/place.h"

#define CITIES_PATH "/usr/share/libtimezonemap/ui/cities15000.txt"

struct city {
    struct position position;
    uint16_t country;
    uint64_t people_so_far; /* in this city and all before it */
};

struct cities {
    struct city *items;
    size_t count;
};

/* Into the arena. With no problem there is at least one. */
struct problem cities_read(struct arena *arena, struct cities *cities);

/* The home of a person picked at random. */
const struct city *cities_pick(const struct cities *cities, struct random *random);
