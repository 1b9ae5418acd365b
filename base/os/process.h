/* Starts a program, and follows it together with every process that it starts, however it starts
 * them: a "tree". On Linux this process adopts the tree's orphans, and on Windows the tree is a job
 * object. A tree outlives this process if that is killed.
 *
 * A process may have one tree at a time, and on Linux no other thread. While it has one, signals
 * that ask it to stop go to the tree instead, and it must start other processes only through
 * process_tree_start_helper(). */
#pragma once

#include "base/problem.h"

#include <stdbool.h>

struct process_command {
    const char *program; /* an absolute path */
    const char *const *arguments;
    size_t argument_count;
    const char *folder; /* the working directory, or NULL for this process's */
    int lock;           /* a lock from base/os/file.h for the tree to inherit, or -1 */
};

enum ending_kind {
    ENDING_SUCCESS,
    ENDING_FAILURE, /* an exit status other than 0 */
    ENDING_CRASH,   /* a fault or an abort */
    ENDING_STOPPED, /* from outside, as by Ctrl-C or a kill */
};

struct process_ending {
    enum ending_kind kind;
    int status; /* the exit status, unless there is a signal */
    int signal; /* the signal that ended it, or 0 */
};

struct process_tree_state {
    bool ended; /* no process is left */
    bool stop_requested;
    /* The program that was started, and the process that ended last, which may be the same. `first`
     * is zeroed while it runs, and `last` is final once the tree has ended. */
    struct process_ending first;
    struct process_ending last;
};

struct process_tree;

/* The program gets this process's environment and standard streams. */
struct problem process_tree_start(const struct process_command *command,
                                  struct process_tree **tree);

/* Waits until something happens to the tree or its helper, or for up to `milliseconds`. */
struct process_tree_state process_tree_wait(struct process_tree *tree, int64_t milliseconds);

/* A helper is work that runs beside the tree, in a process of its own and at a low priority. It
 * never outlives this process. Linux forks and calls `run`. Windows starts this program again with
 * `arguments`, which must do the same work. */
struct process_helper {
    void (*run)(void *context);
    void *context;
    const char *const *arguments;
    size_t argument_count;
};

/* Does nothing if a helper is still running. */
void process_tree_start_helper(struct process_tree *tree, const struct process_helper *helper);
/* Returns whether the helper was running at the last process_tree_wait(). */
bool process_tree_has_helper(const struct process_tree *tree);

/* Kills the program that was started, if it is still running, and waits for its end. */
void process_tree_kill(struct process_tree *tree);

/* Kills the helper and frees the tree, whose processes are left alone. */
void process_tree_free(struct process_tree *tree);

/* Returns words such as "exit status 3" or "signal SIGSEGV", in `text`. */
const char *process_describe_ending(const struct process_ending *ending, char text[static 48]);

/* Makes this process end in the same way. It raises the signal if there was one, and otherwise
 * returns the exit status, for main() to return. */
int process_end_like(const struct process_ending *ending);
