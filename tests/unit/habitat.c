#include "cli/simulation/habitat.h"

#include "tests/support/unit.h"

enum {
    STEPS_A_DAY = 48,
};

static double day_of(int step)
{
    return -14 + (double)step / STEPS_A_DAY;
}

TEST(counted_events_explain_every_change_and_only_the_living_remain)
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        struct habitat habitat;
        habitat_start(&habitat, seed, day_of(0));
        for (int step = 1; step < 16 * STEPS_A_DAY; step++) {
            const struct habitat before = habitat;
            habitat_live(&habitat, day_of(step));
            for (size_t i = 0; i < STORY_SPECIES; i++) {
                const int32_t *events = habitat.stocks[i].events;
                const int32_t change = events[BORN] + events[TELEPORTED_IN] - events[STARVED] -
                                       events[KILLED] - events[SICK] - events[OLD_AGE] -
                                       events[TELEPORTED_OUT];
                assert_int_equal(habitat.stocks[i].population,
                                 before.stocks[i].population + change);
                assert_in_range(habitat.stocks[i].population, 0,
                                story_fortune(i, habitat.day) > 0 ? 10000 : 0);
            }
        }
    }
}

static int32_t count_after_a_day(enum diet counted, enum diet removed)
{
    struct habitat habitat;
    habitat_start(&habitat, 1, 0);
    for (size_t i = 0; i < STORY_SPECIES; i++)
        if (story_species[i].diet == removed)
            habitat.stocks[i] = (struct stock){0};
    for (int step = 1; step <= STEPS_A_DAY; step++)
        habitat_live(&habitat, (double)step / STEPS_A_DAY);
    int32_t count = 0;
    for (size_t i = 0; i < STORY_SPECIES; i++)
        count += story_species[i].diet == counted ? habitat.stocks[i].population : 0;
    return count;
}

TEST(grazers_thrive_without_hunters_and_hunters_starve_without_grazers)
{
    assert_true(count_after_a_day(GRAZER, HUNTER) > count_after_a_day(GRAZER, DIETS) * 11 / 10);
    assert_true(count_after_a_day(HUNTER, DIETS) > 0);
    assert_int_equal(count_after_a_day(HUNTER, GRAZER), 0);
}

RUN_TESTS(cmocka_unit_test(counted_events_explain_every_change_and_only_the_living_remain),
          cmocka_unit_test(grazers_thrive_without_hunters_and_hunters_starve_without_grazers))
