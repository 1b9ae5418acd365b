#include "client/launcher/run.h"

#include "base/clock.h"
#include "base/os/file.h"
#include "base/os/system.h"
#include "client/launcher/display.h"
#include "client/launcher/rollback_report.h"
#include "client/launcher/starter/self_update.h"
#include "client/launcher/update.h"
#include "client/launcher/versions.h"
#include "client/net/http_client.h"
#include "client/net/identity.h"

#include <stdio.h>

#define NEVER INT64_MAX
/* How long the launcher stays after the game for a server that does not answer. */
#define LAST_CHECK_TIMEOUT (3 * SECOND)

enum {
    EXIT_CANNOT_START = 127,
    LAST_CHECK_RETRIES = 2,
};

struct game_run {
    struct install *install;
    struct pinned_version pinned;
    bool has_arguments;
    int64_t trial_ends; /* on the steady clock; NEVER once that has passed */
    bool passed_trial;
    int64_t check_due;
    bool checked; /* an update check was started */
    bool ran_well;
};

static void set_game_environment(struct install *install, const struct launch_target *launch)
{
    char id[UUID_TEXT_SIZE];
    environment_set(LAUNCH_VERSION, launch->version.text);
    environment_set(LAUNCH_PLATFORM, install->platform.text);
    environment_set(LAUNCH_TRACK, install->track.text);
    environment_set(LAUNCH_INSTALL, uuid_format(&install->id, id));
    environment_set(LAUNCH_FOLDER, file_native_path(&install->arena, install->folder));
    if (install->server)
        environment_set(LAUNCH_SERVER, install->server);
}

/* PROBLEM_ALREADY_EXISTS is not reported: it means that another launcher is updating. */
void run_background_check(struct install *install)
{
    rollback_report_send_all(install);
    const struct problem problem = update_now(install, true);
    if (problem.code != PROBLEM_ALREADY_EXISTS)
        options_report(problem.code ? problem : self_update_check(install));
}

static void check_in_helper(void *install)
{
    run_background_check(install);
}

/* The check runs in a process of its own, so that it can be killed as soon as the game ends. */
static void start_check(struct game_run *run, struct process_tree *game)
{
    const char *const arguments[] = {"update", "--dir", run->install->folder, "--background"};
    process_tree_start_helper(game, &(struct process_helper){check_in_helper, run->install,
                                                             arguments, COUNT_OF(arguments)});
    run->checked = true;
}

/* `how` is the way in which a run that ended badly did so. */
static void record_run(struct game_run *run, bool ran_well, const char *how)
{
    struct install *install = run->install;
    const struct spelled_version *version = &run->pinned.launch.version;
    struct launch_target to;
    run->ran_well = ran_well;
    options_report(versions_record_run(install, version, ran_well, &to));
    if (!to.version.text[0])
        return;
    fprintf(stderr,
            "muster-launcher: %s failed twice at its start, and was rolled back: the next start "
            "runs %s\n",
            version->text, to.version.text);
    const char *reason =
        arena_format(&install->arena, "Rolled back after two failed starts: %s", how);
    options_report(rollback_report_save(install, reason, version, &to.version));
}

/* Records an ending during the trial period, unless it may be the player's doing: the game was
 * stopped, was running already, or may have refused or obeyed the player's arguments. */
static void record_ending(struct game_run *run, const struct process_ending *ending)
{
    char how[48];
    if (ending->kind != ENDING_STOPPED && (run->pinned.alone || ending->kind == ENDING_SUCCESS) &&
        (ending->kind == ENDING_CRASH || !run->has_arguments))
        record_run(run, ending->kind == ENDING_SUCCESS, process_describe_ending(ending, how));
}

/* Waits for the game to end. Meanwhile it ends the trial period and starts update checks when they
 * are due. */
static struct process_tree_state supervise(struct game_run *run, struct process_tree *game)
{
    struct process_tree_state state = {0};
    while (!state.ended) {
        const int64_t steady = clock_now(&system_clock).steady;
        if (steady >= run->trial_ends) {
            run->trial_ends = NEVER;
            /* What stays after a crash, such as a crash reporter's window, is no sign of health. */
            run->passed_trial = state.first.kind != ENDING_CRASH;
            if (run->passed_trial)
                record_run(run, true, NULL);
        }
        if (steady >= run->check_due) {
            run->check_due = steady + run->install->check_every;
            start_check(run, game);
        }
        state = process_tree_wait(game, MIN(MIN(run->trial_ends, run->check_due) - steady, MINUTE));
    }
    return state;
}

static bool server_answers(struct install *install)
{
    struct http_client *client;
    if (options_report(http_client_open(
            &(struct http_client_options){install->server, NULL, LAST_CHECK_RETRIES}, &client)))
        return false;
    const int64_t deadline = clock_now(&system_clock).steady + LAST_CHECK_TIMEOUT;
    http_client_set_deadline(client, deadline);
    const struct transfer transfer = {.path = "/updates/metadata/timestamp.json",
                                      .max_reply = HTTP_CLIENT_SMALL_REPLY_BYTES};
    const struct problem problem = http_client_call(client, transfer, &install->arena, NULL);
    http_client_close(client);
    return problem.code != PROBLEM_UNAVAILABLE;
}

/* Runs the game to its end, and returns whether the launcher was asked to stop. */
static bool play(struct game_run *run, const struct option_list *arguments,
                 struct process_ending *ending)
{
    const struct pinned_version *pinned = &run->pinned;
    /* The game inherits the lock, so that its folder is safe even if the launcher is killed. */
    const struct process_command command = {pinned->program, arguments->items, arguments->count,
                                            versions_folder(run->install, &pinned->launch.version),
                                            pinned->lock};
    struct process_tree *game;
    display_close(run->install->display);
    const struct problem problem = process_tree_start(&command, &game);
    self_update_note_start(run->install, !problem.code);
    if (problem.code) {
        display_problem(run->install->display, CANNOT_START,
                        file_exists(pinned->program)
                            ? problem
                            : problem_of(problem.code,
                                         "%.500s. \"muster-launcher verify\" restores it",
                                         problem.detail));
        *ending = (struct process_ending){ENDING_FAILURE, EXIT_CANNOT_START};
        file_close(pinned->lock);
        record_run(run, false, "its program cannot be started");
        return false;
    }
    const struct process_tree_state state = supervise(run, game);
    /* An entry that only starts the real game ends well, and then that game's ending counts. */
    *ending = state.first.kind == ENDING_SUCCESS ? state.last : state.first;
    /* A game that fails may never run for long enough to let its replacement arrive. */
    if (process_tree_has_helper(game) && ending->kind != ENDING_SUCCESS)
        run->checked = false;
    process_tree_free(game);
    file_close(pinned->lock);
    if (!run->passed_trial && !state.stop_requested)
        record_ending(run, ending);
    return state.stop_requested;
}

struct problem run_game(struct install *install, const struct option_list *arguments,
                        struct process_ending *ending)
{
    struct game_run run = {.install = install, .has_arguments = arguments->count > 0};
    /* Whatever goes wrong with an urgent update, the game still starts. */
    if (update_is_urgent(install) && !install_read_settings(install).code &&
        server_answers(install))
        options_report(update_before_start(install));
    TRY(versions_pin_current(install, &run.pinned));
    /* A mistake in the settings turns updates off, but the game still starts. */
    const bool checks = !options_report(install_read_settings(install)) && install->check_every;
    const int64_t steady = clock_now(&system_clock).steady;
    run.trial_ends = steady + install->trial;
    run.check_due = checks ? steady + install->first_check : NEVER;
    set_game_environment(install, &run.pinned.launch);

    const bool stopped = play(&run, arguments, ending);
    if (run.ran_well)
        update_prune(install);
    if (stopped || !checks)
        return NO_PROBLEM;
    if (run.checked)
        rollback_report_send_all(install);
    else if (server_answers(install))
        run_background_check(install);
    return NO_PROBLEM;
}
