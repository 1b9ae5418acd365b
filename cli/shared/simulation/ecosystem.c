#include "cli/shared/simulation/ecosystem.h"

#include <math.h>
#include <string.h>

static const double STEP_DAYS = 1.0 / 96;
static const double MAX_UNPAUSED_DAYS = 1.0 / 4;

/* Births per creature per day. The other rates are fractions of this. */
static const double fertility[DIETS] = {[PLANT] = 24, [HERBIVORE] = 10, [CARNIVORE] = 5};

static const char *const counter_names[LIFE_EVENTS] = {
    [BORN] = "births",
    [TELEPORTED_IN] = "teleported_in",
    [STARVED] = "starved",
    [KILLED] = "killed",
    [SICK] = "sick",
    [OLD_AGE] = "old_age",
    [TELEPORTED_OUT] = "teleported_out",
};

void ecosystem_init(struct ecosystem *ecosystem, uint64_t seed, double day)
{
    *ecosystem = (struct ecosystem){.random = {seed}, .day = day};
    const double size = 0.6 + 0.8 * random_fraction(&ecosystem->random);
    for (size_t i = 0; i < SCENARIO_SPECIES; i++) {
        if (random_fraction(&ecosystem->random) >= scenario_species[i].prevalence)
            continue;
        struct ecosystem_species *state = &ecosystem->species[i];
        state->typical =
            scenario_species[i].typical * size * (0.5 + random_fraction(&ecosystem->random));
        state->population = (int32_t)(state->typical * scenario_abundance(i, day));
    }
}

/* Returns a random whole number whose mean is `expected`. */
static int32_t random_count(struct random *random, double expected)
{
    const double scattered = expected * (0.5 + random_fraction(random));
    return (int32_t)fmin(scattered + random_fraction(random), INT16_MAX);
}

/* Computes each diet's population as a ratio to its typical population. */
static void compute_density(const struct ecosystem *ecosystem, double density[DIETS])
{
    double living[DIETS] = {0};
    double typical[DIETS] = {0};
    for (size_t i = 0; i < SCENARIO_SPECIES; i++) {
        living[scenario_species[i].diet] += ecosystem->species[i].population;
        typical[scenario_species[i].diet] +=
            ecosystem->species[i].population ? ecosystem->species[i].typical : 0;
    }
    for (enum diet diet = 0; diet < DIETS; diet++)
        density[diet] = living[diet] / fmax(typical[diet], 1);
}

/* The rates are chosen so that, with typical food and predators, gains and losses cancel at the
 * typical population. */
static void step_species(struct ecosystem *ecosystem, size_t species, const double density[DIETS],
                         double days)
{
    struct ecosystem_species *state = &ecosystem->species[species];
    const enum diet diet = scenario_species[species].diet;
    const double food = diet == PLANT ? scenario_season(ecosystem->day) : density[diet - 1];
    const double predators = diet == CARNIVORE ? 1 : density[diet + 1];
    const double capacity = state->typical * scenario_abundance(species, ecosystem->day) * food;
    const double turnover = fertility[diet] * days;
    const double births = state->population * turnover;
    const double expected[LIFE_EVENTS] = {
        [BORN] = births,
        [TELEPORTED_IN] = 0.08 * capacity * turnover,
        [STARVED] = capacity > 0 ? 0.55 * births * state->population / capacity : INFINITY,
        [KILLED] = 0.28 * births * predators,
        [SICK] = 0.05 * births,
        [OLD_AGE] = 0.12 * births,
        [TELEPORTED_OUT] = 0.08 * births,
    };
    for (enum life_event event = 0; event < LIFE_EVENTS; event++) {
        const bool gain = event == BORN || event == TELEPORTED_IN;
        const int32_t drawn = random_count(&ecosystem->random, expected[event]);
        const int32_t count = gain ? drawn : MIN(drawn, state->population);
        state->population += gain ? count : -count;
        state->events[event] += count;
    }
}

void ecosystem_advance(struct ecosystem *ecosystem, double day)
{
    for (size_t i = 0; i < SCENARIO_SPECIES; i++)
        memset(ecosystem->species[i].events, 0, sizeof ecosystem->species[i].events);
    const double elapsed = day - ecosystem->day;
    const double days = elapsed > MAX_UNPAUSED_DAYS ? STEP_DAYS : fmax(elapsed, 0);
    const int steps = (int)fmax(round(days / STEP_DAYS), 1);
    for (int left = steps - 1; left >= 0; left--) {
        ecosystem->day = day - left * days / steps;
        double density[DIETS];
        compute_density(ecosystem, density);
        for (size_t i = 0; i < SCENARIO_SPECIES; i++)
            if (ecosystem->species[i].typical > 0)
                step_species(ecosystem, i, density, days / steps);
    }
}

void ecosystem_fill_report(const struct ecosystem *ecosystem, struct arena *arena,
                           struct report *report)
{
    report->species.items = arena_alloc(arena, SCENARIO_SPECIES, sizeof *report->species.items);
    report->species.count = 0;
    for (size_t i = 0; i < SCENARIO_SPECIES; i++) {
        const struct ecosystem_species *state = &ecosystem->species[i];
        struct reported_species species = {.population = state->population};
        for (enum life_event event = 0; event < LIFE_EVENTS; event++)
            if (state->events[event])
                *ARENA_PUSH(arena, species.counters) =
                    (struct counter){counter_names[event], state->events[event]};
        if (!species.population && !species.counters.count)
            continue;
        name_parse(arena, span_of(scenario_species[i].name), &species.name);
        report->species.items[report->species.count++] = species;
    }
}
