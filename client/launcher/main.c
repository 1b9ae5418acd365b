#include "client/launcher/run.h"
#include "client/launcher/update.h"
#include "client/launcher/versions.h"

#include <stdio.h>

struct launcher_options {
    const char *folder;
    struct first_install first;
    struct option_list arguments;
};

static int finish(struct install *install, struct problem problem)
{
    install_close(install);
    return options_report(problem);
}

static int with_install(const struct launcher_options *options,
                        struct problem (*work)(struct install *install))
{
    struct install install = {0};
    const struct problem problem = install_open(options->folder, &install);
    return finish(&install, problem.code ? problem : work(&install));
}

static struct problem update(struct install *install)
{
    return update_now(install, false);
}

static struct problem roll_back(struct install *install)
{
    struct launch from;
    struct launch to;
    TRY(versions_roll_back(install, &from, &to));
    printf("Rolled back to %s. Updates skip %s from now on.\n", to.version.text, from.version.text);
    return NO_PROBLEM;
}

static int run_install(const void *given)
{
    const struct launcher_options *options = given;
    struct install install = {0};
    return finish(&install, update_first(&install, options->folder, &options->first));
}

static int run_update(const void *options)
{
    return with_install(options, update);
}

static int run_verify(const void *options)
{
    return with_install(options, update_verify);
}

static int run_rollback(const void *options)
{
    return with_install(options, roll_back);
}

static int run_run(const void *given)
{
    const struct launcher_options *options = given;
    struct install install = {0};
    int status = 0;
    struct problem problem = install_open(options->folder, &install);
    if (!problem.code)
        problem = run_game(&install, &options->arguments, &status);
    const int failure = finish(&install, problem);
    return failure ? failure : run_end_like(status);
}

#define AT(member) offsetof(struct launcher_options, member)
#define FOLDER_OPTION "--dir", "APP", AT(folder), OPTION_REQUIRED, "Where the game is installed"

static const struct option_row folder_only[] = {{FOLDER_OPTION}, {0}};

static const struct command install_command = {
    .name = "install",
    .summary = "Install the newest release into a folder",
    .options =
        (const struct option_row[]){
            {FOLDER_OPTION},
            {"--server", "URL", AT(first.server), OPTION_REQUIRED, "The game's server"},
            {"--root", "FILE", AT(first.root), OPTION_REQUIRED,
             "The root.json that came with the game"},
            {"--platform", "P", AT(first.platform), 0,
             "Default: this machine's, such as linux-x86_64"},
            {"--track", "T", AT(first.track), 0, "Default: stable"},
            {0},
        },
    .size = sizeof(struct launcher_options),
    .examples =
        "  muster-launcher install --dir ~/meadow --server https://game.example --root root.json\n",
    .run = run_install,
};

static const struct command run_command = {
    .name = "run",
    .summary = "Start the game at once, and fetch updates while it runs",
    .options =
        (const struct option_row[]){
            {FOLDER_OPTION},
            {"--", "ARGUMENTS", AT(arguments), OPTION_REPEATS, "For the game"},
            {0},
        },
    .size = sizeof(struct launcher_options),
    .examples = "  muster-launcher run --dir ~/meadow -- --fullscreen\n",
    .run = run_run,
};

#define PLAIN_COMMAND(word, about, function) \
    &(const struct command) \
    { \
        .name = word, .summary = (about), .options = folder_only, \
        .size = sizeof(struct launcher_options), \
        .examples = "  muster-launcher " word " --dir ~/meadow\n", .run = (function) \
    }

static const struct command launcher = {
    .name = "muster-launcher",
    .summary = "Install, start and update a game from its signed releases",
    .commands =
        (const struct command *const[]){
            &install_command,
            &run_command,
            PLAIN_COMMAND("update", "Fetch the newest release now", run_update),
            PLAIN_COMMAND("verify", "Check every file, and repair those that differ", run_verify),
            PLAIN_COMMAND("rollback", "Go back to the version before", run_rollback),
            NULL,
        },
};

int main(int count, char **arguments)
{
    return options_run(&launcher, count, arguments);
}
