/* The game of the launcher's tests on Windows. It follows the steps in the file "steps" beside it,
 * one to a line. tests/releases/game.js describes them, and has the same steps for a shell. */
#include "base/os/file.h"
#include "base/os/system.h"
#include "base/os/windows/wide.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BACKGROUND "SCRIPTED_GAME_BACKGROUND"

struct game {
    struct arena arena;
    const char *folder;
    char **arguments;
};

static const char *read_beside(struct game *game, const char *name)
{
    struct span text = {"", 0};
    file_read(&game->arena, arena_format(&game->arena, "%s/%s", game->folder, name), 1 << 20,
              &text);
    return text.data;
}

static bool read_line(void)
{
    char byte = 0;
    DWORD count = 1;
    while (count && byte != '\n')
        if (!ReadFile(GetStdHandle(STD_INPUT_HANDLE), &byte, 1, &count, NULL))
            return false;
    return count;
}

static _Noreturn void continue_in_background(struct game *game)
{
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                          .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                          .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    environment_set(BACKGROUND, arena_format(&game->arena, "%lu", GetCurrentProcessId()));
    exit(!CreateProcessW(wide_program_path(program_path(&game->arena)).text, NULL, NULL, NULL, TRUE,
                         DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP | CREATE_BREAKAWAY_FROM_JOB,
                         NULL, NULL, &start, &(PROCESS_INFORMATION){0}));
}

/* The step that holds a file as a virus scanner does, so that it cannot be replaced or removed. */
static void hold(const char *path)
{
    if (CreateFileW(wide_path(path).text, GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0,
                    NULL) == INVALID_HANDLE_VALUE)
        exit(EXIT_FAILURE);
}

static void take_step(struct game *game, struct span verb, const char *rest)
{
    const char *path = arena_format(&game->arena, "%s/%s", game->folder, rest);
    if (span_is(verb, "say"))
        puts(rest);
    else if (span_is(verb, "show"))
        fputs(read_beside(game, rest), stdout);
    else if (span_is(verb, "variable"))
        puts(environment_get(&game->arena, rest));
    else if (span_is(verb, "arguments"))
        for (char **each = game->arguments; *each; each++)
            printf("[%s]", *each);
    else if (span_is(verb, "save"))
        file_replace(rest, span_of("saved\n"), 0666);
    else if (span_is(verb, "wait"))
        read_line();
    else if (span_is(verb, "serve"))
        while (read_line() && fputs(read_beside(game, rest), stdout) >= 0)
            fflush(stdout);
    else if (span_is(verb, "await"))
        while (!file_exists(path))
            Sleep(20);
    else if (span_is(verb, "exit-if") && file_exists(path))
        exit(EXIT_FAILURE);
    else if (span_is(verb, "refuse-arguments") && *game->arguments)
        exit(2);
    else if (span_is(verb, "exit"))
        exit((int)strtol(rest, NULL, 10));
    else if (span_is(verb, "crash"))
        RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, NULL);
    else if (span_is(verb, "background"))
        continue_in_background(game);
    else if (span_is(verb, "hold"))
        hold(*game->arguments);
    fflush(stdout);
}

/* The exception becomes the exit code, and no debugger starts. */
static LONG WINAPI end_at_once(EXCEPTION_POINTERS *exception)
{
    (void)exception;
    return EXCEPTION_EXECUTE_HANDLER;
}

int main(int argc, char **argv)
{
    program_start(&argc, &argv);
    SetUnhandledExceptionFilter(end_at_once);
    struct game game = {.arguments = argv + 1};
    game.folder = arena_format(&game.arena, "%s/..", program_path(&game.arena));
    const char *steps = read_beside(&game, "steps");
    const char *parent = environment_get(&game.arena, BACKGROUND);
    if (parent) {
        WaitForSingleObject(OpenProcess(SYNCHRONIZE, FALSE, strtoul(parent, NULL, 10)), INFINITE);
        steps = strstr(steps, "background") + strlen("background");
    }
    struct span rest = span_of(steps);
    for (struct span line, verb; span_split(&rest, '\n', &line);) {
        span_split(&line, ' ', &verb);
        take_step(&game, verb, line.data ? arena_copy(&game.arena, line.data, line.length) : "");
    }
    return 0;
}
