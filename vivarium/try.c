/* `vivarium try`: a world alone, as fast as it can run. */
#include "vivarium/commands.h"
#include "vivarium/world/save.h"
#include "vivarium/world/species.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MAX_PRINTED_LINES = 200,
};

struct try_options {
    struct option_list files;
    const char *ticks;
    const char *seed;
    bool json;
};

#define AT(member) offsetof(struct try_options, member)

static const struct option_row option_rows[] = {
    {"FILE", NULL, AT(files), OPTION_REQUIRED | OPTION_REPEATS, "A creature's Lua file"},
    {"--ticks", "N", AT(ticks), 0, "How long the world runs (default: 2000)"},
    {"--seed", "N", AT(seed), 0, "Chooses the map and all that is random (default: 1)"},
    {"--json", NULL, AT(json), 0, "Print the result as JSON"},
    {0},
};

struct bench {
    struct arena arena;
    struct world *world;
    int printed;
};

static void print_notice(void *context, const struct species *species UNUSED, const char *text)
{
    fprintf(stderr, "tick %" PRId64 ": %s\n", ((struct bench *)context)->world->tick, text);
}

static void print_log(void *context, const struct creature *creature, const char *line)
{
    struct bench *bench = context;
    if (bench->printed < MAX_PRINTED_LINES)
        fprintf(stderr, "tick %" PRId64 ": %s %" PRIu32 ": %s\n", bench->world->tick,
                creature->species->definition.name.shown, creature->id, line);
    else if (bench->printed == MAX_PRINTED_LINES)
        fprintf(stderr, "What creatures print after the first %d lines is left out\n",
                MAX_PRINTED_LINES);
    bench->printed += bench->printed <= MAX_PRINTED_LINES;
}

static struct problem introduce(struct bench *bench, const char *path)
{
    struct span code;
    TRY(command_read_code(&bench->arena, path, &code));
    struct definition definition;
    struct species *species = NULL;
    struct problem problem =
        definition_read(bench->world->host.worker_program, code, path, &definition);
    const struct species *same =
        problem.code ? NULL : species_find(bench->world, definition.name.shown);
    if (same && strcmp(same->definition.hash, definition.hash) != 0)
        problem = problem_of(PROBLEM_NAME_TAKEN, "%s:1: %s has the name \"%s\" too", path,
                             same->definition.file, definition.name.shown);
    if (!problem.code && !same)
        problem = species_add(bench->world, &definition, &species);
    arena_free(&definition.arena);
    if (species)
        species_release_founders(bench->world, species);
    return problem;
}

/* A memory's bytes follow Lua's own order of keys, which differs from run to run. */
static json_t *hash_bodies(struct world *world)
{
    struct buffer bytes = {0};
    EACH_CREATURE (creature, world) {
        buffer_format(&bytes, "%" PRIu32 " %d %d %zu", creature->id, creature->x, creature->y,
                      creature->memory.length);
        buffer_add(&bytes, &creature->body, sizeof creature->body);
    }
    char hash[MUSTER_HASH_SIZE];
    muster_hash(buffer_text(&bytes), bytes.length, hash);
    buffer_free(&bytes);
    return json_string(hash);
}

static void print_json(struct world *world)
{
    static const char *const kinds[] = {KIND_NAMES};
    json_t *list = json_array();
    EACH_SPECIES (species, world)
        json_array_append_new(
            list, json_pack("{ss ss si so sb ss?}", "name", species->definition.name.shown, "kind",
                            kinds[species->definition.kind], "population", species->population,
                            "counters", save_write_counters(species->counters), "barred",
                            species->is_barred, "last_failure",
                            species->last_failure[0] ? species->last_failure : NULL));
    json_t *result = json_pack("{so sI so}", "species", list, "ticks", (json_int_t)world->tick,
                               "world", hash_bodies(world));
    json_dumpf(result, stdout, JSON_COMPACT);
    putchar('\n');
    json_decref(result);
}

static void print_table(const struct world *world)
{
    static const char *const heads[] = {"born",    "starved", "killed",   "sick",
                                        "old age", "errors",  "timeouts", "violations"};
    printf("After %" PRId64 " ticks:\n\nalive", world->tick);
    for (size_t i = 0; i < COUNT_OF(heads); i++)
        printf("  %5s", heads[i]);
    puts("  species");
    EACH_SPECIES (species, world) {
        printf("%5d", species->population);
        for (size_t i = 0; i < COUNT_OF(heads); i++)
            printf("  %*" PRId64, (int)MAX(strlen(heads[i]), 5), species->counters[i]);
        printf("  %s%s\n", species->definition.name.shown,
               species->is_barred     ? " (barred)"
               : species->takes_turns ? " (takes turns)"
                                      : "");
    }
}

static struct problem run_bench(struct bench *bench, const struct try_options *options)
{
    int64_t ticks = 2000;
    int64_t seed = 1;
    struct world_host host = {.context = bench, .notice = print_notice, .log = print_log};
    TRY(command_parse_number("--ticks", options->ticks, 0, 100000000, &ticks));
    TRY(command_parse_number("--seed", options->seed, 0, UINT32_MAX, &seed));
    TRY(command_find_worker(&bench->arena, &host.worker_program));
    bench->world = world_new(&host, (uint32_t)seed);
    for (size_t i = 0; i < options->files.count; i++)
        TRY(introduce(bench, options->files.items[i]));
    while (bench->world->tick < ticks)
        world_tick(bench->world);
    if (options->json)
        print_json(bench->world);
    else
        print_table(bench->world);
    return NO_PROBLEM;
}

static int run(const void *options)
{
    struct bench bench = {0};
    const struct problem problem = run_bench(&bench, options);
    world_free(bench.world);
    arena_free(&bench.arena);
    return options_report(problem);
}

const struct command try_command = {
    .name = "try",
    .summary = "Run some creatures alone, as fast as possible, and count what became of them",
    .options = option_rows,
    .size = sizeof(struct try_options),
    .examples = "  vivarium try hare.lua vivarium/samples/*.lua --ticks 5000\n",
    .run = run,
};
