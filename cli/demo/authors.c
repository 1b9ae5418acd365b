#include "cli/demo/authors.h"

#include "server/species/catalog.h"

static const char *const handles[] = {
    "sim-mosskeeper", "sim-burrower",  "sim-nightowl",  "sim-seedling",
    "sim-tinkerer",   "sim-driftwood", "sim-quickfang",
};

static const char *const kinds[DIETS] = {"Plant", "Herbivore", "Carnivore"};

static struct problem introduce(struct app *app, size_t species, double day, struct arena *arena)
{
    struct introduction introduction = {.code = span_of("A simulated species has no code.\n")};
    struct species_row *row = &introduction.row;
    name_parse(arena, span_of(story_species[species].name), &row->name);
    name_parse(arena, span_of(kinds[story_species[species].diet]), &row->kind);
    name_parse(arena, span_of(handles[(species * 5 + species / 4) % COUNT_OF(handles)]),
               &row->author);
    version_parse(span_of(story_version(day)), &row->version);
    /* An address for each, since one may add only a species in some minutes. */
    const struct caller caller = {{{[10] = 0xff, 0xff, 127, 0, 1, (uint8_t)species}},
                                  clock_now(app->services.clock)};
    return species_catalog_introduce(app->catalog, &introduction, &caller, arena);
}

struct problem authors_introduce(struct app *app, double day, bool introduced[STORY_SPECIES])
{
    struct arena arena = {0};
    struct problem problem = NO_PROBLEM;
    for (size_t species = 0; species < STORY_SPECIES && !problem.code; species++)
        if (!introduced[species] && story_fortune(species, day) > 0) {
            introduced[species] = true;
            problem = introduce(app, species, day, &arena);
        }
    arena_free(&arena);
    return problem;
}
