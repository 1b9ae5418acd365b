#include "cli/simulation/cities.h"

#include "base/os/file.h"

enum {
    MAX_BYTES = 64 * 1024 * 1024,
    LATITUDE = 4,
    LONGITUDE = 5,
    COUNTRY = 8,
    PEOPLE = 14,
};

static void add_city(struct arena *arena, struct cities *cities, struct span line)
{
    struct span columns[PEOPLE + 1];
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (!span_split(&line, '\t', &columns[i]))
            return;
    struct city city = {.country = place_country(columns[COUNTRY])};
    int64_t people;
    if (!span_to_number(columns[LATITUDE], &city.position.lat) ||
        !span_to_number(columns[LONGITUDE], &city.position.lon) ||
        !span_to_integer(columns[PEOPLE], &people) || people <= 0 || !city.country)
        return;
    const uint64_t before = cities->count ? cities->items[cities->count - 1].people_so_far : 0;
    city.people_so_far = before + (uint64_t)people;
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
    const uint64_t person = random_below(random, cities->items[high].people_so_far);
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (cities->items[middle].people_so_far > person)
            high = middle;
        else
            low = middle + 1;
    }
    return &cities->items[low];
}
