#include "cli/demo/authors.h"

#include "server/species/catalog.h"

static const char *const author_names[] = {
    "sim-mosskeeper", "sim-burrower",  "sim-nightowl",  "sim-seedling",
    "sim-tinkerer",   "sim-driftwood", "sim-quickfang",
};

static const char *const kinds[DIETS] = {"Plant", "Herbivore", "Carnivore"};

static struct problem introduce(struct app *app, size_t species, double day, struct arena *arena)
{
    struct introduction introduction = {.code = span_of("A simulated species has no code.\n")};
    struct species_row *row = &introduction.row;
    name_parse(arena, span_of(scenario_species[species].name), &row->name);
    name_parse(arena, span_of(kinds[scenario_species[species].diet]), &row->kind);
    name_parse(arena, span_of(author_names[(species * 5 + species / 4) % COUNT_OF(author_names)]),
               &row->author);
    version_parse(span_of(scenario_version(day)), &row->version);
    /* Each species comes from its own address, because the server limits how often one address may
     * add a species. */
    const struct caller caller = {{{[10] = 0xff, 0xff, 127, 0, 1, (uint8_t)species}},
                                  clock_now(app->services.clock)};
    return species_catalog_introduce(app->catalog, &introduction, &caller, arena);
}

struct problem authors_add_species(struct app *app, double day, bool introduced[SCENARIO_SPECIES])
{
    struct arena arena = {0};
    struct problem problem = NO_PROBLEM;
    for (size_t species = 0; species < SCENARIO_SPECIES && !problem.code; species++)
        if (!introduced[species] && scenario_abundance(species, day) > 0) {
            introduced[species] = true;
            problem = introduce(app, species, day, &arena);
        }
    arena_free(&arena);
    return problem;
}
