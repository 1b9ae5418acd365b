/* One simulated peer's world. Plants follow the season, grazers the plants and hunters the grazers,
 * each more slowly than its food, and each thins out what it eats. Every change in a population is
 * a counted event. The same seed and the same calls give the same world. */
#pragma once

#include "base/random.h"
#include "cli/simulation/story.h"
#include "server/rules/report.h"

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

struct habitat {
    struct random random;
    double day;
    struct stock {
        double usual; /* 0 where this world does not suit the species */
        int32_t population;
        int32_t events[LIFE_EVENTS];
    } stocks[STORY_SPECIES];
};

void habitat_start(struct habitat *habitat, uint64_t seed, double day);

/* Lives on to `day`, and counts events afresh. A world that was left alone for hours has been
 * paused for most of them. */
void habitat_live(struct habitat *habitat, double day);

/* Fills the report's species from the arena. */
void habitat_describe(const struct habitat *habitat, struct arena *arena, struct report *report);
