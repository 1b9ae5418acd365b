#include "cli/shared/simulation/ecosystem.h"

#include "tests/support/unit.h"

enum {
    STEPS_PER_DAY = 48,
};

static double day_of(int step)
{
    return -14 + (double)step / STEPS_PER_DAY;
}

TEST(counted_events_explain_every_change_and_only_the_living_remain)
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        struct ecosystem ecosystem;
        ecosystem_init(&ecosystem, seed, day_of(0));
        for (int step = 1; step < 16 * STEPS_PER_DAY; step++) {
            const struct ecosystem before = ecosystem;
            ecosystem_advance(&ecosystem, day_of(step));
            for (size_t i = 0; i < SCENARIO_SPECIES; i++) {
                const int32_t *events = ecosystem.species[i].events;
                const int32_t change = events[BORN] + events[TELEPORTED_IN] - events[STARVED] -
                                       events[KILLED] - events[SICK] - events[OLD_AGE] -
                                       events[TELEPORTED_OUT];
                assert_int_equal(ecosystem.species[i].population,
                                 before.species[i].population + change);
                assert_in_range(ecosystem.species[i].population, 0,
                                scenario_abundance(i, ecosystem.day) > 0 ? 10000 : 0);
            }
        }
    }
}

static int32_t count_after_a_day(enum diet counted, enum diet removed)
{
    struct ecosystem ecosystem;
    ecosystem_init(&ecosystem, 1, 0);
    for (size_t i = 0; i < SCENARIO_SPECIES; i++)
        if (scenario_species[i].diet == removed)
            ecosystem.species[i] = (struct ecosystem_species){0};
    for (int step = 1; step <= STEPS_PER_DAY; step++)
        ecosystem_advance(&ecosystem, (double)step / STEPS_PER_DAY);
    int32_t count = 0;
    for (size_t i = 0; i < SCENARIO_SPECIES; i++)
        count += scenario_species[i].diet == counted ? ecosystem.species[i].population : 0;
    return count;
}

TEST(herbivores_thrive_without_carnivores_and_carnivores_starve_without_herbivores)
{
    assert_true(count_after_a_day(HERBIVORE, CARNIVORE) >
                count_after_a_day(HERBIVORE, DIETS) * 11 / 10);
    assert_true(count_after_a_day(CARNIVORE, DIETS) > 0);
    assert_int_equal(count_after_a_day(CARNIVORE, HERBIVORE), 0);
}

RUN_TESTS(
    cmocka_unit_test(counted_events_explain_every_change_and_only_the_living_remain),
    cmocka_unit_test(herbivores_thrive_without_carnivores_and_carnivores_starve_without_herbivores))
