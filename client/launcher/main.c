/* muster-launcher's command line. install.h has the design. */
#include "base/os/system.h"
#include "client/launcher/notices.h"
#include "client/launcher/rollback_report.h"
#include "client/launcher/run.h"
#include "client/launcher/starter/self_update.h"
#include "client/launcher/starter/setup.h"
#include "client/launcher/starter/uninstall.h"
#include "client/launcher/update.h"
#include "client/launcher/versions.h"

#include <stdio.h>

struct launcher_options {
    const char *folder;
    struct first_install_options first;
    struct option_list arguments;
    bool retry;
    bool background;
    bool desktop;
};

static int close_and_report(struct install *install, struct problem problem)
{
    install_close(install);
    return options_report(problem);
}

/* A starter, and an install's own launcher, need no --dir. */
static struct problem open_install(const struct launcher_options *options, struct install *install)
{
    struct setup setup = {.folder = options->folder};
    if (!options->folder && !setup_has_game())
        return problem_of(PROBLEM_MALFORMED, "this command needs --dir APP");
    if (!options->folder)
        TRY(setup_read(&install->arena, &setup));
    TRY(install_open(setup.folder, install));
    if (install->display)
        install->display->title = setup_title(install);
    return NO_PROBLEM;
}

static int with_install(const struct launcher_options *options,
                        struct problem (*work)(struct install *install))
{
    struct install install = {0};
    const struct problem problem = open_install(options, &install);
    return close_and_report(&install, problem.code ? problem : work(&install));
}

/* The game is up to date whatever happens to the launcher, so that is only reported. */
static struct problem update_launcher_too(struct install *install, struct problem problem)
{
    fflush(stdout);
    if (!problem.code)
        options_report(self_update_check(install));
    return problem;
}

static struct problem update(struct install *install)
{
    rollback_report_send_all(install);
    return update_launcher_too(install, update_now(install, false));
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
    const struct problem problem = update_first_install(&install, options->folder, &options->first);
    return close_and_report(&install, update_launcher_too(&install, problem));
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

static int run_self_test(const void *options)
{
    return with_install(options, self_update_test);
}

static int close_and_show(struct install *install, const char *heading, struct problem problem)
{
    const int failure = display_problem(install->display, heading, problem);
    install_close(install);
    return failure;
}

static int run_uninstall(const void *parsed)
{
    const struct launcher_options *options = parsed;
    struct display display = {program_name()};
    struct install install = {.display = options->desktop ? &display : NULL};
    const struct problem problem = open_install(options, &install);
    return close_and_show(&install, "The game was not uninstalled.",
                          problem.code ? problem : uninstall_game(&install));
}

/* Runs the game, through a newer launcher if the install has one, and closes the install. Every
 * later launcher must understand these arguments. */
static int start_game(struct install *install, const struct option_list *arguments)
{
    struct option_list words = {0};
    const char *const first[] = {"run", "--dir", install->folder,
                                 install->display ? "--desktop" : NULL, "--"};
    for (size_t i = 0; i < COUNT_OF(first); i++)
        if (first[i])
            *ARENA_PUSH(&install->arena, words) = first[i];
    for (size_t i = 0; i < arguments->count; i++)
        *ARENA_PUSH(&install->arena, words) = arguments->items[i];
    struct process_ending ending = {0};
    const struct problem problem = self_update_hand_over(install, words.items, words.count, &ending)
                                       ? NO_PROBLEM
                                       : run_game(install, arguments, &ending);
    const int failure = close_and_show(install, CANNOT_START, problem);
    return failure ? failure : process_end_like(&ending);
}

static int run_run(const void *parsed)
{
    const struct launcher_options *options = parsed;
    struct display display = {program_name()};
    struct install install = {.display = options->desktop ? &display : NULL};
    const struct problem problem = open_install(options, &install);
    return problem.code ? close_and_show(&install, CANNOT_START, problem)
                        : start_game(&install, &options->arguments);
}

static int run_play(const void *parsed)
{
    const struct launcher_options *options = parsed;
    if (!setup_has_game())
        return options_report(problem_of(
            PROBLEM_MALFORMED, "this launcher is not a starter, so it knows no game: use \"run\""));
    struct display display = {program_name()};
    struct install install = {.display = &display};
    struct setup setup = {0};
    struct problem problem = setup_read(&install.arena, &setup);
    if (!problem.code)
        problem = setup_install(&setup, &install);
    return problem.code || setup.is_second_click
               ? close_and_show(&install, "The game could not be installed.", problem)
               : start_game(&install, &options->arguments);
}

static int run_notices(const void *options)
{
    (void)options;
    fputs(launcher_notices, stdout);
    return 0;
}

#define AT(member) offsetof(struct launcher_options, member)
#define FOLDER_OPTION \
    "--dir", "APP", AT(folder), 0, "Where the game is installed. Only a starter can do without"
#define DESKTOP_OPTION "--desktop", NULL, AT(desktop), 0, "Use windows if there is no terminal"
#define ARGUMENTS_OPTION "--", "ARGUMENTS", AT(arguments), OPTION_REPEATS, "For the game"

static const struct option_row folder_option_rows[] = {{FOLDER_OPTION}, {0}};

static const struct command install_command = {
    .name = "install",
    .summary = "Install the newest release into a folder, or repair an install",
    .options =
        (const struct option_row[]){
            {"--dir", "APP", AT(folder), OPTION_REQUIRED, "Where the game is installed"},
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
            {DESKTOP_OPTION},
            {ARGUMENTS_OPTION},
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

static const struct command play_command = {
    .name = "play",
    .summary = "Install a starter's game if needed, and start it, as with no arguments",
    .options = (const struct option_row[]){{ARGUMENTS_OPTION}, {0}},
    .size = sizeof(struct launcher_options),
    .examples = "  ./Meadow play -- --fullscreen\n",
    .run = run_play,
};

static const struct command uninstall_command = {
    .name = "uninstall",
    .summary = "Remove the game and its menu entry, and leave the player's own files",
    .options = (const struct option_row[]){{FOLDER_OPTION}, {DESKTOP_OPTION}, {0}},
    .size = sizeof(struct launcher_options),
    .examples = "  muster-launcher uninstall --dir ~/meadow\n",
    .run = run_uninstall,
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
            &uninstall_command,
            &play_command,
            FOLDER_COMMAND("self-test", "Prove to the launcher before this one that it works",
                           run_self_test),
            &(const struct command){.name = "notices",
                                    .summary = "Show the licences of the libraries in this program",
                                    .examples = "  muster-launcher notices\n",
                                    .run = run_notices},
            NULL,
        },
};

/* Whether the words are for the game, as in "Meadow --fullscreen", and no command of the launcher.
 */
static bool is_plain_start(int argc, char **argv)
{
    static const char *const own_options[] = {"--help", "-h", "--version", "--generate"};
    for (size_t i = 0; argc > 1 && i < COUNT_OF(own_options); i++)
        if (strcmp(argv[1], own_options[i]) == 0)
            return false;
    return (argc == 1 || argv[1][0] == '-') && setup_has_game();
}

int main(int argc, char **argv)
{
    program_start(&argc, &argv);
    if (!is_plain_start(argc, argv))
        return options_run(&launcher, argc, argv);
    const int first = argc > 1 && strcmp(argv[1], "--") == 0 ? 2 : 1;
    struct launcher_options options = {
        .arguments = {(const char **)(void *)(argv + first), (size_t)(argc - first)}};
    return run_play(&options);
}
