#include "cli/shared/simulation/cities.h"

#include "base/os/file.h"

enum {
    MAX_BYTES = 64 * 1024 * 1024,
    COLUMN_LATITUDE = 4,
    COLUMN_LONGITUDE = 5,
    COLUMN_COUNTRY = 8,
    COLUMN_POPULATION = 14,
};

static void add_city(struct arena *arena, struct cities *cities, struct span line)
{
    struct span columns[COLUMN_POPULATION + 1];
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (!span_split(&line, '\t', &columns[i]))
            return;
    struct city city = {.country = place_country(columns[COLUMN_COUNTRY])};
    int64_t population;
    if (!span_to_number(columns[COLUMN_LATITUDE], &city.position.lat) ||
        !span_to_number(columns[COLUMN_LONGITUDE], &city.position.lon) ||
        !span_to_integer(columns[COLUMN_POPULATION], &population) || population <= 0 ||
        !city.country)
        return;
    const uint64_t before =
        cities->count ? cities->items[cities->count - 1].cumulative_population : 0;
    city.cumulative_population = before + (uint64_t)population;
    *ARENA_PUSH(arena, *cities) = city;
}

struct problem cities_read(struct arena *arena, struct cities *cities)
{
    *cities = (struct cities){0};
    struct span rest;
    const struct problem problem = file_read(arena, CITIES_PATH, MAX_BYTES, &rest);
    if (problem.code)
        return problem_of(PROBLEM_UNAVAILABLE, "%s. It comes with the package libtimezonemap-data",
                          problem.detail);
    for (struct span line; span_split(&rest, '\n', &line);)
        add_city(arena, cities, line);
    return cities->count ? NO_PROBLEM : problem_of(PROBLEM_UNAVAILABLE, CITIES_PATH " has no city");
}

const struct city *cities_pick(const struct cities *cities, struct random *random)
{
    size_t low = 0;
    size_t high = cities->count - 1;
    const uint64_t person = random_below(random, cities->items[high].cumulative_population);
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (cities->items[middle].cumulative_population > person)
            high = middle;
        else
            low = middle + 1;
    }
    return &cities->items[low];
}
