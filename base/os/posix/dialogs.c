/* The windows of desktop.h, drawn by zenity. */
#include "base/buffer.h"
#include "base/os/desktop.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

struct progress_window {
    pid_t zenity; /* 0 if it could not be started */
    int input;
};

/* zenity decodes its arguments by the locale, and refuses what that cannot hold. */
static char **utf8_environment(struct arena *arena)
{
    ARRAY_OF(char *) variables = {0};
    *ARENA_PUSH(arena, variables) = arena_text(arena, "LC_ALL=C.UTF-8");
    for (char **each = environ; *each; each++)
        if (strncmp(*each, "LC_ALL=", strlen("LC_ALL=")) != 0)
            *ARENA_PUSH(arena, variables) = *each;
    *ARENA_PUSH(arena, variables) = NULL;
    return variables.items;
}

/* `input` becomes its standard input, unless it is -1. Returns 0 if zenity cannot be started. */
static pid_t start_zenity(const char *kind, const char *option, const char *title, const char *text,
                          int input)
{
    struct arena arena = {0};
    char *const arguments[] = {arena_text(&arena, "zenity"),
                               arena_text(&arena, kind),
                               arena_text(&arena, option),
                               arena_text(&arena, "--width=420"),
                               arena_format(&arena, "--title=%s", title),
                               arena_format(&arena, "--text=%s", text),
                               NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (input >= 0)
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    signal(SIGCHLD, SIG_DFL);
    pid_t zenity;
    if (posix_spawnp(&zenity, arguments[0], &actions, NULL, arguments, utf8_environment(&arena)))
        zenity = 0;
    posix_spawn_file_actions_destroy(&actions);
    arena_free(&arena);
    return zenity;
}

/* With --auto-kill, Cancel sends SIGHUP to this process. */
struct progress_window *progress_window_open(const char *title, const char *line)
{
    struct progress_window *window = memory_alloc(1, sizeof *window);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return window;
    window->zenity = start_zenity("--progress", "--auto-kill", title, line, ends[0]);
    window->input = ends[1];
    close(ends[0]);
    if (window->zenity)
        fcntl(window->input, F_SETFL, O_NONBLOCK); /* a frozen window must not stop the work */
    else
        close(window->input);
    return window;
}

/* At 100, zenity would wait for a click on OK. */
void progress_window_set(struct progress_window *window, const char *line, int percent)
{
    if (window->zenity)
        dprintf(window->input, "#%s\n%d\n", line, MIN(percent, 99));
}

void progress_window_close(struct progress_window *window)
{
    if (window && window->zenity) {
        kill(window->zenity, SIGKILL);
        close(window->input);
        TEMP_FAILURE_RETRY(waitpid(window->zenity, NULL, 0));
    }
    free(window);
}

bool message_box(enum message_kind kind, const char *title, const char *text)
{
    static const char *const kinds[] = {[MESSAGE_NOTICE] = "--info",
                                        [MESSAGE_ERROR] = "--error",
                                        [MESSAGE_QUESTION] = "--question"};
    int status = 0;
    const pid_t zenity = start_zenity(kinds[kind], "--no-markup", title, text, -1);
    if (zenity)
        TEMP_FAILURE_RETRY(waitpid(zenity, &status, 0));
    return kind != MESSAGE_QUESTION || !status;
}
