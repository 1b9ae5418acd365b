#include "client/launcher/run.h"

#include "base/clock.h"
#include "base/os/file.h"
#include "base/os/priority.h"
#include "client/launcher/update.h"
#include "client/launcher/versions.h"
#include "client/net/identity.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CANNOT_START = 127,
    SIGNAL_STATUS = 128,
    BACKGROUND_NICENESS = 10,
};

struct watch {
    struct install *install;
    struct running running;
    sigset_t signals;
    sigset_t game_mask;
    pid_t game;
    pid_t updater;      /* or 0 */
    int64_t trial_ends; /* steady; INT64_MAX once the run has been judged */
    int64_t check_due;
    bool told_to_stop;
    bool ran_well;
    bool is_stranded; /* the game has failed twice, and there is nothing to go back to */
};

static void tell_environment(const struct install *install, const struct launch *launch)
{
    char id[UUID_TEXT_SIZE];
    setenv(LAUNCH_VERSION, launch->version.text, 1);
    setenv(LAUNCH_PLATFORM, install->platform.text, 1);
    setenv(LAUNCH_TRACK, install->track.text, 1);
    setenv(LAUNCH_INSTALL, uuid_format(&install->id, id), 1);
    setenv(LAUNCH_FOLDER, install->folder, 1);
    if (install->server)
        setenv(LAUNCH_SERVER, install->server, 1);
}

static _Noreturn void become_game(struct watch *watch, const struct option_list *arguments)
{
    struct install *install = watch->install;
    const struct running *running = &watch->running;
    char **words = arena_alloc(&install->arena, arguments->count + 2, sizeof *words);
    words[0] = arena_text(&install->arena, running->program);
    for (size_t i = 0; i < arguments->count; i++)
        words[i + 1] = arena_text(&install->arena, arguments->items[i]);
    tell_environment(install, &running->launch);
    setenv("PWD", versions_folder(install, &running->launch.version), 1);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    sigprocmask(SIG_SETMASK, &watch->game_mask, NULL);
    /* The game inherits the lock, so that its folder is safe even if the launcher is killed. */
    if (fcntl(running->lock, F_SETFD, 0) == 0 && fchdir(running->lock) == 0)
        execvp(words[0], words);
    options_report(file_problem("start", words[0]));
    _exit(CANNOT_START);
}

static void update_quietly(struct install *install)
{
    const struct problem problem = update_now(install, true);
    if (problem.code != PROBLEM_ALREADY_EXISTS)
        options_report(problem);
}

/* A process of its own, which can be killed the moment that the game ends. */
static void start_updater(struct watch *watch)
{
    const pid_t launcher = getpid();
    const pid_t updater = fork();
    if (updater) {
        watch->updater = MAX(updater, 0);
        return;
    }
    close(watch->running.lock);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    priority_lower(BACKGROUND_NICENESS);
    if (getppid() == launcher)
        update_quietly(watch->install);
    _exit(0);
}

static void judge(struct watch *watch, bool ran_well)
{
    const struct spelled_version *version = &watch->running.launch.version;
    const bool failed_before = versions_mark(watch->install, version) == MARK_FAILED_ONCE;
    struct launch back;
    watch->trial_ends = INT64_MAX;
    watch->ran_well = ran_well;
    options_report(versions_judge(watch->install, version, ran_well, &back));
    watch->is_stranded = failed_before && !ran_well && !back.version.text[0];
    if (back.version.text[0])
        fprintf(stderr,
                "muster-launcher: %s failed twice at its start, and was rolled back: the next "
                "start runs %s\n",
                version->text, back.version.text);
}

/* A game that was stopped from outside has shown nothing either way. */
static void judge_end(struct watch *watch, int status)
{
    const int cause = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    const bool stopped = watch->told_to_stop || cause == SIGTERM || cause == SIGINT ||
                         cause == SIGHUP || cause == SIGKILL || cause == SIGPIPE;
    if (watch->trial_ends != INT64_MAX && !stopped)
        judge(watch, status == 0);
}

static void await_signal(struct watch *watch, int64_t wait)
{
    const struct timespec timeout = {wait / SECOND, wait % SECOND * 1000000};
    siginfo_t info;
    const int number = sigtimedwait(&watch->signals, &info, &timeout);
    if (number < 0 || number == SIGCHLD)
        return;
    watch->told_to_stop |= number != SIGUSR1 && number != SIGUSR2;
    /* A key at the terminal has reached the game already. A hang-up goes to the leader alone. */
    if (info.si_code != SI_KERNEL || number == SIGHUP)
        kill(watch->game, number);
}

static int stand_by(struct watch *watch)
{
    int status;
    while (waitpid(watch->game, &status, WNOHANG) == 0) {
        const int64_t steady = clock_now(&system_clock).steady;
        if (watch->updater && waitpid(watch->updater, NULL, WNOHANG) != 0)
            watch->updater = 0;
        if (steady >= watch->trial_ends)
            judge(watch, true);
        if (steady >= watch->check_due) {
            watch->check_due = steady + watch->install->check_every;
            if (!watch->updater)
                start_updater(watch);
        }
        await_signal(watch, MIN(MIN(watch->trial_ends, watch->check_due) - steady, MINUTE));
    }
    if (watch->updater) {
        kill(watch->updater, SIGKILL);
        waitpid(watch->updater, NULL, 0);
    }
    return status;
}

struct problem run_game(struct install *install, const struct option_list *arguments, int *status)
{
    struct watch watch = {.install = install};
    TRY(versions_take(install, &watch.running));
    /* Wrong settings stop the updates, and never the game. */
    const bool checks = !options_report(install_read_settings(install)) && install->check_every;

    static const int watched[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigemptyset(&watch.signals);
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        sigaddset(&watch.signals, watched[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &watch.signals, &watch.game_mask);
    const int64_t steady = clock_now(&system_clock).steady;
    watch.trial_ends = steady + install->trial;
    watch.check_due = checks ? steady + install->first_check : INT64_MAX;
    watch.game = fork();
    if (watch.game < 0)
        return file_problem("start", watch.running.program);
    if (watch.game == 0)
        become_game(&watch, arguments);

    *status = stand_by(&watch);
    close(watch.running.lock);
    judge_end(&watch, *status);
    if (watch.ran_well)
        update_tidy(install);
    /* Such a game never lasts until the first check, and only a new release can mend it. */
    if (watch.is_stranded && checks) {
        sigprocmask(SIG_SETMASK, &watch.game_mask, NULL);
        update_quietly(install);
    }
    return NO_PROBLEM;
}

int run_end_like(int status)
{
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    const int number = WTERMSIG(status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    prctl(PR_SET_DUMPABLE, 0); /* the core that matters is the game's */
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return SIGNAL_STATUS + number;
}
