/* muster-launcher's command line. install.h has the design. */
#include "client/launcher/run.h"
#include "client/launcher/update.h"
#include "client/launcher/versions.h"

#include <stdio.h>

struct launcher_options {
    const char *folder;
    struct first_install_options first;
    struct option_list arguments;
};

static int close_and_report(struct install *install, struct problem problem)
{
    install_close(install);
    return options_report(problem);
}

static int with_install(const struct launcher_options *options,
                        struct problem (*work)(struct install *install))
{
    struct install install = {0};
    const struct problem problem = install_open(options->folder, &install);
    return close_and_report(&install, problem.code ? problem : work(&install));
}

static struct problem update(struct install *install)
{
    return update_now(install, false);
}

static struct problem roll_back(struct install *install)
{
    struct launch_target from;
    struct launch_target to;
    TRY(versions_roll_back(install, &from, &to));
    printf("Rolled back to %s. Updates skip %s from now on.\n", to.version.text, from.version.text);
    return NO_PROBLEM;
}

static int run_install(const void *parsed)
{
    const struct launcher_options *options = parsed;
    struct install install = {0};
    return close_and_report(&install,
                            update_first_install(&install, options->folder, &options->first));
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

static int run_run(const void *parsed)
{
    const struct launcher_options *options = parsed;
    struct install install = {0};
    int status = 0;
    struct problem problem = install_open(options->folder, &install);
    if (!problem.code)
        problem = run_game(&install, &options->arguments, &status);
    const int failure = close_and_report(&install, problem);
    return failure ? failure : run_exit_like_game(status);
}

#define AT(member) offsetof(struct launcher_options, member)
#define FOLDER_OPTION "--dir", "APP", AT(folder), OPTION_REQUIRED, "Where the game is installed"

static const struct option_row folder_option_rows[] = {{FOLDER_OPTION}, {0}};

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

/* A command whose only option is --dir. */
#define FOLDER_COMMAND(word, description, function) \
    &(const struct command) \
    { \
        .name = word, .summary = (description), .options = folder_option_rows, \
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
            FOLDER_COMMAND("update", "Fetch the newest release now", run_update),
            FOLDER_COMMAND("verify", "Check every file, and repair those that differ", run_verify),
            FOLDER_COMMAND("rollback", "Go back to the version before", run_rollback),
            NULL,
        },
};

int main(int argc, char **argv)
{
    return options_run(&launcher, argc, argv);
}
