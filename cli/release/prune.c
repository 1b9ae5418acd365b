/* `muster release prune`: has the server free the files of old releases. */
#include "cli/release/subcommands.h"

#include <inttypes.h>
#include <stdio.h>

static const char *print_result(json_t *reply, void *context)
{
    const bool preview = ((const struct publisher *)context)->options->preview;
    const json_t *releases = json_object_get(reply, "releases");
    for (size_t i = 0; i < json_array_size(releases); i++) {
        struct release_id id;
        if (!spelled_version_parse(document_text(json_array_get(releases, i), "version"),
                                   &id.version) ||
            !label_parse(document_text(json_array_get(releases, i), "platform"), &id.platform))
            return "lists a release that is malformed";
        printf("%s %s for %s.\n", preview ? "Would prune" : "Pruned", RELEASE_ID_ARGUMENTS(id));
    }
    char size[SIZE_TEXT_SIZE];
    const int64_t files = document_count(reply, "files");
    printf("%s %s in %" PRId64 " file%s.\n", preview ? "Would free" : "Freed",
           size_format(document_count(reply, "bytes"), size), files, files == 1 ? "" : "s");
    return NULL;
}

static struct problem prune(struct publisher *publisher)
{
    const struct publisher_options *options = publisher->options;
    int64_t keep;
    if (!span_to_integer(span_trim(span_of(options->keep)), &keep) || keep < 1)
        return problem_of(PROBLEM_INVALID_FIELD,
                          "--keep must be a whole number of at least 1, not \"%.60s\"",
                          options->keep);
    if (keep == 1)
        fputs("warning: with --keep 1, a recall of the newest release may have no release to fall "
              "back to\n",
              stderr);
    return publisher_call(
        publisher, "POST", "/api/v1/releases/prune",
        json_pack("{sI sb}", "keep", (json_int_t)keep, "preview", options->preview), print_result,
        publisher);
}

static int run(const void *options)
{
    return publisher_run(options, prune);
}

const struct command release_prune_command = {
    .name = "prune",
    .summary = "Free the files that only withdrawn and old releases use",
    .options =
        (const struct option_row[]){
            {"--keep", "N", PUBLISHER_AT(keep), OPTION_REQUIRED,
             "The newest releases to keep, on each track of each platform"},
            {SERVER_OPTION},
            {"--preview", NULL, PUBLISHER_AT(preview), 0, "Only say what would be freed"},
            {0},
        },
    .size = sizeof(struct publisher_options),
    .examples = "  muster release prune --keep 3 --preview --server https://game.example\n",
    .run = run,
};
