#include "cli/simulation/habitat.h"

#include <math.h>
#include <string.h>

static const double LONGEST_STEP = 1.0 / 96; /* in days */
static const double LONGEST_RUN = 1.0 / 4;

/* Births to a creature in a day. The other rates are shares of this. */
static const double fertility[DIETS] = {[PLANT] = 24, [GRAZER] = 10, [HUNTER] = 5};

static const char *const counter_names[LIFE_EVENTS] = {
    [BORN] = "births",
    [TELEPORTED_IN] = "teleported_in",
    [STARVED] = "starved",
    [KILLED] = "killed",
    [SICK] = "sick",
    [OLD_AGE] = "old_age",
    [TELEPORTED_OUT] = "teleported_out",
};

void habitat_start(struct habitat *habitat, uint64_t seed, double day)
{
    *habitat = (struct habitat){.random = {seed}, .day = day};
    const double size = 0.6 + 0.8 * random_fraction(&habitat->random);
    for (size_t i = 0; i < STORY_SPECIES; i++) {
        if (random_fraction(&habitat->random) >= story_species[i].range)
            continue;
        struct stock *stock = &habitat->stocks[i];
        stock->usual = story_species[i].usual * size * (0.5 + random_fraction(&habitat->random));
        stock->population = (int32_t)(stock->usual * story_fortune(i, day));
    }
}

/* A whole number that is `expected` on average. */
static int32_t draw(struct random *random, double expected)
{
    const double scattered = expected * (0.5 + random_fraction(random));
    return (int32_t)fmin(scattered + random_fraction(random), INT16_MAX);
}

/* How each diet's numbers compare with the usual. */
static void weigh(const struct habitat *habitat, double plenty[DIETS])
{
    double living[DIETS] = {0};
    double usual[DIETS] = {0};
    for (size_t i = 0; i < STORY_SPECIES; i++) {
        living[story_species[i].diet] += habitat->stocks[i].population;
        usual[story_species[i].diet] +=
            habitat->stocks[i].population ? habitat->stocks[i].usual : 0;
    }
    for (enum diet diet = 0; diet < DIETS; diet++)
        plenty[diet] = living[diet] / fmax(usual[diet], 1);
}

/* With the usual food and enemies, gains and losses cancel at the usual population. */
static void step_species(struct habitat *habitat, size_t species, const double plenty[DIETS],
                         double days)
{
    struct stock *stock = &habitat->stocks[species];
    const enum diet diet = story_species[species].diet;
    const double food = diet == PLANT ? story_season(habitat->day) : plenty[diet - 1];
    const double enemies = diet == HUNTER ? 1 : plenty[diet + 1];
    const double room = stock->usual * story_fortune(species, habitat->day) * food;
    const double turnover = fertility[diet] * days;
    const double births = stock->population * turnover;
    const double expected[LIFE_EVENTS] = {
        [BORN] = births,
        [TELEPORTED_IN] = 0.08 * room * turnover,
        [STARVED] = room > 0 ? 0.55 * births * stock->population / room : INFINITY,
        [KILLED] = 0.28 * births * enemies,
        [SICK] = 0.05 * births,
        [OLD_AGE] = 0.12 * births,
        [TELEPORTED_OUT] = 0.08 * births,
    };
    for (enum life_event event = 0; event < LIFE_EVENTS; event++) {
        const bool gain = event == BORN || event == TELEPORTED_IN;
        const int32_t drawn = draw(&habitat->random, expected[event]);
        const int32_t count = gain ? drawn : MIN(drawn, stock->population);
        stock->population += gain ? count : -count;
        stock->events[event] += count;
    }
}

void habitat_live(struct habitat *habitat, double day)
{
    for (size_t i = 0; i < STORY_SPECIES; i++)
        memset(habitat->stocks[i].events, 0, sizeof habitat->stocks[i].events);
    const double elapsed = day - habitat->day;
    const double days = elapsed > LONGEST_RUN ? LONGEST_STEP : fmax(elapsed, 0);
    const int steps = (int)fmax(round(days / LONGEST_STEP), 1);
    for (int left = steps - 1; left >= 0; left--) {
        habitat->day = day - left * days / steps;
        double plenty[DIETS];
        weigh(habitat, plenty);
        for (size_t i = 0; i < STORY_SPECIES; i++)
            if (habitat->stocks[i].usual > 0)
                step_species(habitat, i, plenty, days / steps);
    }
}

void habitat_describe(const struct habitat *habitat, struct arena *arena, struct report *report)
{
    report->species.items = arena_alloc(arena, STORY_SPECIES, sizeof *report->species.items);
    report->species.count = 0;
    for (size_t i = 0; i < STORY_SPECIES; i++) {
        const struct stock *stock = &habitat->stocks[i];
        struct reported_species species = {.population = stock->population};
        for (enum life_event event = 0; event < LIFE_EVENTS; event++)
            if (stock->events[event])
                *ARENA_PUSH(arena, species.counters) =
                    (struct counter){counter_names[event], stock->events[event]};
        if (!species.population && !species.counters.count)
            continue;
        name_parse(arena, span_of(story_species[i].name), &species.name);
        report->species.items[report->species.count++] = species;
    }
}
