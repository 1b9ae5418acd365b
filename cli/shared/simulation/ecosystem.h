/* One simulated peer's game world, as a predator-prey model. Plants follow the season, herbivores
 * follow the plants, and carnivores the herbivores. Each level reacts more slowly than its food,
 * and reduces it. Every change in a population is counted as an event. The same seed and the same
 * calls give the same result. */
#pragma once

#include "base/random.h"
#include "cli/shared/simulation/scenario.h"
#include "server/types/report.h"

enum life_event {
    BORN,
    TELEPORTED_IN,
    STARVED,
    KILLED,
    SICK,
    OLD_AGE,
    TELEPORTED_OUT,
    LIFE_EVENTS,
};

struct ecosystem {
    struct random random;
    double day;
    struct ecosystem_species {
        double typical; /* the typical population here; 0 if the species cannot live here */
        int32_t population;
        int32_t events[LIFE_EVENTS];
    } species[SCENARIO_SPECIES];
};

void ecosystem_init(struct ecosystem *ecosystem, uint64_t seed, double day);

/* Resets the counts of events, and simulates up to `day`. A gap of more than six hours counts as a
 * paused game, and only one step of it is simulated. */
void ecosystem_advance(struct ecosystem *ecosystem, double day);

/* Sets the report's species, which are allocated in `arena`. */
void ecosystem_fill_report(const struct ecosystem *ecosystem, struct arena *arena,
                           struct report *report);
