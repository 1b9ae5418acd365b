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
    EXIT_CANNOT_START = 127,
    EXIT_SIGNAL_BASE = 128,
    BACKGROUND_NICENESS = 10,
};

struct supervisor {
    struct install *install;
    struct pinned_version pinned;
    sigset_t signals;   /* blocked, and received with sigtimedwait() */
    sigset_t game_mask; /* the launcher's original signal mask */
    pid_t game;
    pid_t updater;      /* 0 if none is running */
    int64_t trial_ends; /* on the steady clock; INT64_MAX once the run has been recorded */
    int64_t check_due;
    bool stop_requested;
    bool ran_well;
    bool needs_new_release; /* the version failed twice, and there is none to roll back to */
};

static void set_game_environment(const struct install *install, const struct launch_target *launch)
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

static _Noreturn void exec_game(struct supervisor *supervisor, const struct option_list *arguments)
{
    struct install *install = supervisor->install;
    const struct pinned_version *pinned = &supervisor->pinned;
    char **argv = arena_alloc(&install->arena, arguments->count + 2, sizeof *argv);
    argv[0] = arena_text(&install->arena, pinned->program);
    for (size_t i = 0; i < arguments->count; i++)
        argv[i + 1] = arena_text(&install->arena, arguments->items[i]);
    set_game_environment(install, &pinned->launch);
    setenv("PWD", versions_folder(install, &pinned->launch.version), 1);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    sigprocmask(SIG_SETMASK, &supervisor->game_mask, NULL);
    /* The game inherits the lock, so that its folder is safe even if the launcher is killed. */
    if (fcntl(pinned->lock, F_SETFD, 0) == 0 && fchdir(pinned->lock) == 0)
        execvp(argv[0], argv);
    options_report(file_problem("start", argv[0]));
    _exit(EXIT_CANNOT_START);
}

/* PROBLEM_ALREADY_EXISTS is not reported: it means that another launcher is updating. */
static void update_in_background(struct install *install)
{
    const struct problem problem = update_now(install, true);
    if (problem.code != PROBLEM_ALREADY_EXISTS)
        options_report(problem);
}

/* The update runs in a child process, so that it can be killed as soon as the game exits. */
static void start_updater(struct supervisor *supervisor)
{
    const pid_t launcher = getpid();
    const pid_t updater = fork();
    if (updater) {
        supervisor->updater = MAX(updater, 0);
        return;
    }
    close(supervisor->pinned.lock);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    priority_lower(BACKGROUND_NICENESS);
    if (getppid() == launcher)
        update_in_background(supervisor->install);
    _exit(0);
}

static void record_run(struct supervisor *supervisor, bool ran_well)
{
    const struct spelled_version *version = &supervisor->pinned.launch.version;
    const bool failed_before = versions_read_mark(supervisor->install, version) == MARK_FAILED_ONCE;
    struct launch_target rolled_back_to;
    supervisor->trial_ends = INT64_MAX;
    supervisor->ran_well = ran_well;
    options_report(versions_record_run(supervisor->install, version, ran_well, &rolled_back_to));
    supervisor->needs_new_release = failed_before && !ran_well && !rolled_back_to.version.text[0];
    if (rolled_back_to.version.text[0])
        fprintf(stderr,
                "muster-launcher: %s failed twice at its start, and was rolled back: the next "
                "start runs %s\n",
                version->text, rolled_back_to.version.text);
}

/* Records an exit during the trial period. A game that was stopped from outside counts as neither a
 * success nor a failure. */
static void record_exit(struct supervisor *supervisor, int status)
{
    const int signal_number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    const bool stopped = supervisor->stop_requested || signal_number == SIGTERM ||
                         signal_number == SIGINT || signal_number == SIGHUP ||
                         signal_number == SIGKILL || signal_number == SIGPIPE;
    if (supervisor->trial_ends != INT64_MAX && !stopped)
        record_run(supervisor, status == 0);
}

static void wait_and_forward_signal(struct supervisor *supervisor, int64_t wait)
{
    const struct timespec timeout = {wait / SECOND, wait % SECOND * 1000000};
    siginfo_t info;
    const int number = sigtimedwait(&supervisor->signals, &info, &timeout);
    if (number < 0 || number == SIGCHLD)
        return;
    supervisor->stop_requested |= number != SIGUSR1 && number != SIGUSR2;
    /* The terminal sends Ctrl-C and Ctrl-\ to the whole process group, so the game has those
     * already. It sends SIGHUP only to the session leader. */
    if (info.si_code != SI_KERNEL || number == SIGHUP)
        kill(supervisor->game, number);
}

/* Waits for the game to exit, and returns its status. Meanwhile it ends the trial period and starts
 * update checks when they are due. */
static int supervise(struct supervisor *supervisor)
{
    int status;
    while (waitpid(supervisor->game, &status, WNOHANG) == 0) {
        const int64_t steady = clock_now(&system_clock).steady;
        if (supervisor->updater && waitpid(supervisor->updater, NULL, WNOHANG) != 0)
            supervisor->updater = 0;
        if (steady >= supervisor->trial_ends)
            record_run(supervisor, true);
        if (steady >= supervisor->check_due) {
            supervisor->check_due = steady + supervisor->install->check_every;
            if (!supervisor->updater)
                start_updater(supervisor);
        }
        wait_and_forward_signal(
            supervisor, MIN(MIN(supervisor->trial_ends, supervisor->check_due) - steady, MINUTE));
    }
    if (supervisor->updater) {
        kill(supervisor->updater, SIGKILL);
        waitpid(supervisor->updater, NULL, 0);
    }
    return status;
}

struct problem run_game(struct install *install, const struct option_list *arguments, int *status)
{
    struct supervisor supervisor = {.install = install};
    TRY(versions_pin_current(install, &supervisor.pinned));
    /* A mistake in the settings turns updates off, but the game still starts. */
    const bool checks_enabled =
        !options_report(install_read_settings(install)) && install->check_every;

    static const int watched[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigemptyset(&supervisor.signals);
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        sigaddset(&supervisor.signals, watched[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &supervisor.signals, &supervisor.game_mask);
    const int64_t steady = clock_now(&system_clock).steady;
    supervisor.trial_ends = steady + install->trial;
    supervisor.check_due = checks_enabled ? steady + install->first_check : INT64_MAX;
    supervisor.game = fork();
    if (supervisor.game < 0)
        return file_problem("start", supervisor.pinned.program);
    if (supervisor.game == 0)
        exec_game(&supervisor, arguments);

    *status = supervise(&supervisor);
    close(supervisor.pinned.lock);
    record_exit(&supervisor, *status);
    if (supervisor.ran_well)
        update_prune(install);
    /* A game that fails at its start never runs until the first update check, so check now. */
    if (supervisor.needs_new_release && checks_enabled) {
        sigprocmask(SIG_SETMASK, &supervisor.game_mask, NULL);
        update_in_background(install);
    }
    return NO_PROBLEM;
}

int run_exit_like_game(int status)
{
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    const int number = WTERMSIG(status);
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, number);
    prctl(PR_SET_DUMPABLE, 0); /* a core dump of the launcher could replace the game's */
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &mask, NULL);
    raise(number);
    return EXIT_SIGNAL_BASE + number;
}
