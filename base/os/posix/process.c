/* This process is a subreaper: a process of the tree whose parent has ended becomes its child. So
 * the tree has ended when no child is left but the helper and those from before the tree. */
#include "base/os/process.h"

#include "base/os/file.h"
#include "base/os/priority.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_SIGNAL_BASE = 128,
    HELPER_NICENESS = 10,
    MAX_STAT_BYTES = 4096,
};

typedef ARRAY_OF(pid_t) pid_list;

struct process_tree {
    struct arena arena;
    struct process_tree_state state;
    sigset_t signals;       /* blocked, and received with sigtimedwait() */
    sigset_t original_mask; /* from before that */
    pid_t first;            /* 0 once it has ended */
    pid_t helper;           /* 0 if none is running */
    int lock;
    pid_list earlier;   /* the children that this process had before the tree */
    int stop_signal;    /* the last that was passed on, which later orphans get too, or 0 */
    pid_list signalled; /* those that have had it */
};

static bool contains(pid_list list, pid_t process)
{
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i] == process)
            return true;
    return false;
}

static pid_t parent_of(const char *process)
{
    struct arena arena = {0};
    struct span text = {"", 0};
    file_read(&arena, arena_format(&arena, "/proc/%s/stat", process), MAX_STAT_BYTES, &text);
    const char *after_name = strrchr(text.data, ')'); /* "PID (NAME) STATE PARENT ..." */
    const long parent = after_name ? strtol(after_name + sizeof ") S", NULL, 10) : 0;
    arena_free(&arena);
    return (pid_t)parent;
}

/* Lists the children that belong to the tree. Returns false if /proc cannot tell. */
static bool list_children(const struct process_tree *tree, struct arena *arena, pid_list *children)
{
    struct file_names names;
    const pid_t self = getpid();
    *children = (pid_list){0};
    if (strtol(file_read_link(arena, "/proc/self"), NULL, 10) != self ||
        file_list(arena, "/proc", &names).code)
        return false;
    for (size_t i = 0; i < names.count; i++) {
        const pid_t process = (pid_t)strtol(names.items[i], NULL, 10);
        if (process && process != tree->helper && !contains(tree->earlier, process) &&
            parent_of(names.items[i]) == self)
            *ARENA_PUSH(arena, *children) = process;
    }
    return true;
}

static bool has_children(void)
{
    return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* Runs in the child. If it returns, errno holds the reason. */
static void execute(struct process_tree *tree, const struct process_command *command)
{
    char **argv = arena_alloc(&tree->arena, command->argument_count + 2, sizeof *argv);
    argv[0] = arena_text(&tree->arena, command->program);
    for (size_t i = 0; i < command->argument_count; i++)
        argv[i + 1] = arena_text(&tree->arena, command->arguments[i]);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    sigprocmask(SIG_SETMASK, &tree->original_mask, NULL);
    if (command->lock >= 0)
        fcntl(command->lock, F_SETFD, 0);
    if (command->folder)
        setenv("PWD", command->folder, 1);
    if (!command->folder || chdir(command->folder) == 0)
        execvp(argv[0], argv);
}

static struct problem start_first(struct process_tree *tree, const struct process_command *command)
{
    int errors[2]; /* the child writes errno to it, and a successful exec closes it */
    if (pipe2(errors, O_CLOEXEC) != 0)
        return file_problem("start", command->program);
    tree->first = fork();
    int error = tree->first < 0 ? errno : 0;
    if (tree->first == 0) {
        execute(tree, command);
        error = errno;
        _exit(write(errors[1], &error, sizeof error) < 0);
    }
    close(errors[1]);
    if (TEMP_FAILURE_RETRY(read(errors[0], &error, sizeof error)) > 0)
        waitpid(tree->first, NULL, 0);
    close(errors[0]);
    errno = error;
    return error ? file_problem("start", command->program) : NO_PROBLEM;
}

struct problem process_tree_start(const struct process_command *command,
                                  struct process_tree **started)
{
    static const int watched[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    struct process_tree *tree = memory_alloc(1, sizeof *tree);
    tree->lock = command->lock;
    sigemptyset(&tree->signals);
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        sigaddset(&tree->signals, watched[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &tree->signals, &tree->original_mask);
    pid_list earlier;
    if (has_children() && list_children(tree, &tree->arena, &earlier))
        tree->earlier = earlier;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const struct problem problem = start_first(tree, command);
    if (problem.code)
        process_tree_free(tree);
    else
        *started = tree;
    return problem;
}

static struct process_ending ending_of(int status)
{
    if (WIFEXITED(status))
        return (struct process_ending){status ? ENDING_FAILURE : ENDING_SUCCESS,
                                       WEXITSTATUS(status)};
    const int number = WTERMSIG(status);
    const bool stopped = number == SIGTERM || number == SIGINT || number == SIGHUP ||
                         number == SIGQUIT || number == SIGKILL || number == SIGPIPE;
    return (struct process_ending){stopped ? ENDING_STOPPED : ENDING_CRASH, .signal = number};
}

static void reap_children(struct process_tree *tree)
{
    int status;
    for (pid_t child; (child = waitpid(-1, &status, WNOHANG)) > 0;)
        if (child == tree->helper) {
            tree->helper = 0;
        } else if (child == tree->first) {
            tree->first = 0;
            tree->state.first = tree->state.last = ending_of(status);
        } else if (!tree->first && !contains(tree->earlier, child)) {
            tree->state.last = ending_of(status);
        }
}

/* The terminal sends Ctrl-C and Ctrl-\ to its whole process group, so the members of that have them
 * already. It sends SIGHUP only to the session's leader. */
static void pass_signal_on(pid_t process, const siginfo_t *info)
{
    if (info->si_code != SI_KERNEL || info->si_signo == SIGHUP || getpgid(process) != getpgrp())
        kill(process, info->si_signo);
}

/* While the first process runs, it alone gets signals, and may stop the others in its own way. */
static void handle_signal(struct process_tree *tree, const siginfo_t *info)
{
    const bool stops = info->si_signo != SIGUSR1 && info->si_signo != SIGUSR2;
    tree->state.stop_requested |= stops;
    if (tree->first) {
        pass_signal_on(tree->first, info);
        if (stops && info->si_code != SI_KERNEL)
            tree->stop_signal = info->si_signo;
        return;
    }
    pid_list orphans;
    list_children(tree, &tree->arena, &orphans);
    for (size_t i = 0; i < orphans.count; i++)
        pass_signal_on(orphans.items[i], info);
    if (stops && info->si_code != SI_KERNEL) {
        tree->stop_signal = info->si_signo;
        tree->signalled = orphans;
    }
}

/* Finds out whether the tree has ended, and passes a request to stop on to new orphans. */
static void check_orphans(struct process_tree *tree)
{
    struct arena arena = {0};
    pid_list orphans = {0};
    tree->state.ended =
        !has_children() || (list_children(tree, &arena, &orphans) && !orphans.count);
    for (size_t i = 0; tree->stop_signal && i < orphans.count; i++)
        if (!contains(tree->signalled, orphans.items[i])) {
            kill(orphans.items[i], tree->stop_signal);
            *ARENA_PUSH(&tree->arena, tree->signalled) = orphans.items[i];
        }
    arena_free(&arena);
}

struct process_tree_state process_tree_wait(struct process_tree *tree, int64_t milliseconds)
{
    const int64_t wait = MAX(milliseconds, 0);
    siginfo_t info;
    const int number =
        sigtimedwait(&tree->signals, &info, &(struct timespec){wait / 1000, wait % 1000 * 1000000});
    reap_children(tree);
    if (number > 0 && number != SIGCHLD)
        handle_signal(tree, &info);
    if (!tree->first && !tree->state.ended)
        check_orphans(tree);
    return tree->state;
}

void process_tree_start_helper(struct process_tree *tree, const struct process_helper *helper)
{
    if (tree->helper)
        return;
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child) {
        tree->helper = MAX(child, 0);
        return;
    }
    file_close(tree->lock);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    priority_lower(HELPER_NICENESS);
    if (getppid() == parent)
        helper->run(helper->context);
    _exit(0);
}

bool process_tree_has_helper(const struct process_tree *tree)
{
    return tree->helper != 0;
}

void process_tree_kill(struct process_tree *tree)
{
    if (tree->first && kill(tree->first, SIGKILL) == 0)
        waitpid(tree->first, NULL, 0);
    tree->first = 0;
}

void process_tree_free(struct process_tree *tree)
{
    if (tree->helper) {
        kill(tree->helper, SIGKILL);
        waitpid(tree->helper, NULL, 0);
    }
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    /* A signal that is still pending was meant for the tree. */
    while (sigtimedwait(&tree->signals, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &tree->original_mask, NULL);
    arena_free(&tree->arena);
    free(tree);
}

const char *process_describe_ending(const struct process_ending *ending, char text[static 48])
{
    const char *name = sigabbrev_np(ending->signal);
    if (!ending->signal)
        snprintf(text, 48, "exit status %d", ending->status);
    else if (name)
        snprintf(text, 48, "signal SIG%s", name);
    else
        snprintf(text, 48, "signal %d", ending->signal);
    return text;
}

int process_end_like(const struct process_ending *ending)
{
    if (!ending->signal)
        return ending->status;
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, ending->signal);
    prctl(PR_SET_DUMPABLE, 0); /* a core dump of this process could replace the other's */
    signal(ending->signal, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &mask, NULL);
    raise(ending->signal);
    return EXIT_SIGNAL_BASE + ending->signal;
}
