/* The catalogue keeps a name for good, so new code first runs for a moment in a world of its own.
 * One sample of each kind lives there too, so that the code has something to look at. The seed is
 * fixed, so the same code always gets the same result. */
#include "base/embedded.h"
#include "vivarium/game/game.h"
#include "vivarium/world/species.h"

enum {
    REHEARSAL_TICKS = 20,
    REHEARSAL_SEED = 1,
};

static void ignore_notice(void *context UNUSED, const struct species *species UNUSED,
                          const char *text UNUSED)
{
}

static struct problem release(struct world *world, struct span code, const char *file,
                              struct species **species)
{
    struct definition definition;
    struct problem problem = definition_read(world->host.worker_program, code, file, &definition);
    if (!problem.code)
        problem = species_add(world, &definition, species);
    arena_free(&definition.arena);
    if (!problem.code)
        species_release_founders(world, *species);
    return problem;
}

static struct problem rehearse(struct world *world, const struct definition *definition)
{
    static const char *const company[] = {"/samples/clover.lua", "/samples/hopper.lua",
                                          "/samples/jackal.lua"};
    struct species *species;
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        for (size_t i = 0; i < COUNT_OF(company); i++)
            if (strstr(file->path, company[i]))
                TRY(release(world, file->content, NULL, &species));
    TRY(release(world, definition->code, definition->file, &species));
    while (world->tick < REHEARSAL_TICKS && species->population)
        world_tick(world);
    const int64_t failures = species->counters[COUNTER_ERRORS] +
                             species->counters[COUNTER_TIMEOUTS] +
                             species->counters[COUNTER_VIOLATIONS];
    return failures > species->population
               ? problem_of(PROBLEM_RULE_FAILED, "%s", species->last_failure)
               : NO_PROBLEM;
}

struct problem rehearsal_run(const char *worker_program, const struct definition *definition)
{
    struct world *world =
        world_new(&(struct world_host){worker_program, .notice = ignore_notice}, REHEARSAL_SEED);
    const struct problem problem = rehearse(world, definition);
    world_free(world);
    return problem;
}
