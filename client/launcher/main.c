/* muster-launcher's command line. install.h has the design. */
#include "base/os/system.h"
#include "client/launcher/notices.h"
#include "client/launcher/rollback_report.h"
#include "client/launcher/run.h"
#include "client/launcher/update.h"
#include "client/launcher/versions.h"

#include <stdio.h>

struct launcher_options {
    const char *folder;
    struct first_install_options first;
    struct option_list arguments;
    bool retry;
    bool background;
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
    rollback_report_send_all(install);
    return update_now(install, false);
}

static struct problem update_in_background(struct install *install)
{
    run_background_check(install);
    return NO_PROBLEM;
}

static struct problem roll_back(struct install *install)
{
    struct launch_target from;
    struct launch_target to;
    TRY(versions_roll_back(install, &from, &to));
    printf("Rolled back to %s. Updates skip %s from now on.\n", to.version.text, from.version.text);
    if (!install_read_settings(install).code)
        options_report(
            rollback_report_save(install, "Rolled back by the player", &from.version, &to.version));
    rollback_report_send_all(install);
    return NO_PROBLEM;
}

static int run_install(const void *parsed)
{
    const struct launcher_options *options = parsed;
    struct install install = {0};
    return close_and_report(&install,
                            update_first_install(&install, options->folder, &options->first));
}

static int run_update(const void *parsed)
{
    const struct launcher_options *options = parsed;
    const int failure = options->retry ? with_install(options, versions_lift_bans) : 0;
    return failure ? failure
                   : with_install(options, options->background ? update_in_background : update);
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
    struct process_ending ending = {0};
    struct problem problem = install_open(options->folder, &install);
    if (!problem.code)
        problem = run_game(&install, &options->arguments, &ending);
    const int failure = close_and_report(&install, problem);
    return failure ? failure : process_end_like(&ending);
}

static int run_notices(const void *options)
{
    (void)options;
    fputs(launcher_notices, stdout);
    return 0;
}

#define AT(member) offsetof(struct launcher_options, member)
#define FOLDER_OPTION "--dir", "APP", AT(folder), OPTION_REQUIRED, "Where the game is installed"

static const struct option_row folder_option_rows[] = {{FOLDER_OPTION}, {0}};

static const struct command install_command = {
    .name = "install",
    .summary = "Install the newest release into a folder, or mend an install",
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

static const struct command update_command = {
    .name = "update",
    .summary = "Fetch the newest release now",
    .options =
        (const struct option_row[]){
            {FOLDER_OPTION},
            {"--retry", NULL, AT(retry), 0, "Also accept a version that was rolled back here"},
            {"--background", NULL, AT(background), 0,
             "As run does it: quietly, and not while another launcher updates"},
            {0},
        },
    .size = sizeof(struct launcher_options),
    .examples = "  muster-launcher update --dir ~/meadow\n",
    .run = run_update,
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
            &update_command,
            FOLDER_COMMAND("verify", "Check every file, and repair those that differ", run_verify),
            FOLDER_COMMAND("rollback", "Go back to the version before", run_rollback),
            &(const struct command){.name = "notices",
                                    .summary = "Show the licences of the libraries in this program",
                                    .examples = "  muster-launcher notices\n",
                                    .run = run_notices},
            NULL,
        },
};

int main(int argc, char **argv)
{
    program_start(&argc, &argv);
    return options_run(&launcher, argc, argv);
}
