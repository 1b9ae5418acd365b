/* The options of `muster world`. */
#include "cli/world/world.h"

#include "cli/commands.h"
#include "cli/shared/remote.h"
#include "server/settings/values.h"

struct world_options {
    const char *file;
    const char *server;
    const char *rectangle;
    const char *at;
    bool replaces;
    bool is_preview;
};

static struct problem prepare(const struct world_options *options, struct world_job *job)
{
    struct rectangle rectangle;
    const char *error =
        options->rectangle ? rectangle_parse(span_of(options->rectangle), &rectangle) : NULL;
    if (error)
        return problem_of(PROBLEM_INVALID_FIELD, "--rectangle %s", error);
    job->rectangle = options->rectangle ? ARENA_CLONE(&job->arena, &rectangle) : NULL;
    if (options->at &&
        !setting_cell.parse(&setting_cell, &job->arena, span_of(options->at), &job->offset))
        return problem_of(PROBLEM_INVALID_FIELD, "--at must be %s", setting_cell.expected);
    return remote_open(options->server ? options->server : "http://127.0.0.1:8080", 0,
                       &job->client);
}

static int run(const struct world_options *options, struct problem (*work)(struct world_job *job))
{
    struct world_job job = {.kept = json_array(),
                            .file = options->file,
                            .replaces = options->replaces,
                            .is_preview = options->is_preview};
    struct problem problem = prepare(options, &job);
    if (!problem.code)
        problem = work(&job);
    pictures_free(&job);
    http_client_close(job.client);
    json_decref(job.kept);
    arena_free(&job.arena);
    return options_report(problem);
}

static int run_export(const void *options)
{
    return run(options, world_export);
}

static int run_import(const void *options)
{
    return run(options, world_import);
}

#define AT(member) offsetof(struct world_options, member)
#define COMMON_ROWS \
    {"FILE", NULL, AT(file), OPTION_REQUIRED, "A map in Tiled's JSON format"}, \
    { \
        "--server", "URL", AT(server), 0, \
            "The server (default: http://127.0.0.1:8080). Its token comes from MUSTER_TOKEN" \
    }

static const struct command export_command = {
    .name = "export",
    .summary = "Write the map for Tiled, without the characters",
    .options = (const struct option_row[]){COMMON_ROWS,
                                           {"--rectangle", "X,Y,W,H[,Z]", AT(rectangle), 0,
                                            "Only these cells, and the templates that they use"},
                                           {0}},
    .size = sizeof(struct world_options),
    .examples = "  export MUSTER_TOKEN=$(muster token create --data data --role builder)\n"
                "  muster world export world.tmj\n",
    .run = run_export,
};

static const struct command import_command = {
    .name = "import",
    .summary = "Read a map of Tiled's, whole or not at all",
    .options =
        (const struct option_row[]){
            COMMON_ROWS,
            {"--at", "X,Y,Z", AT(at), 0,
             "Where the map's cell 0,0 of level 0 goes (default: 0,0,0)"},
            {"--replace", NULL, AT(replaces), 0,
             "Also delete what stands within the map's extent, and is not in the file"},
            {"--preview", NULL, AT(is_preview), 0, "Only say what would change"},
            {0}},
    .size = sizeof(struct world_options),
    .examples = "  muster world import world.tmj --replace\n"
                "  muster world import cave.json --at 200,0,-1\n",
    .run = run_import,
};

const struct command world_command = {
    .name = "world",
    .summary = "Export and import the map, for the editor Tiled",
    .commands = (const struct command *const[]){&export_command, &import_command, NULL},
};
