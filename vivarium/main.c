/* Vivarium: a game of creatures that players write, and that spread between their worlds.
 *
 *     world/    the ecosystem              worker/   the program that runs a species' code
 *     game/     saves, and the network     view/     the page in the browser
 *
 * It reaches the server only through muster.h, as any game would. */
#include "vivarium/commands.h"

static const struct command vivarium = {
    .name = "vivarium",
    .summary = "A world of creatures that players write. With no command, it plays",
    .commands = (const struct command *const[]){&play_command, &try_command, NULL},
};

static bool is_for_play(const char *first)
{
    OPTIONS_EACH (row, &options_common)
        if (strcmp(first, row->name) == 0)
            return false;
    return first[0] == '-' && strcmp(first, "-h") != 0 &&
           strncmp(first, "--generate", strlen("--generate")) != 0;
}

int main(int count, char **words)
{
    const char *suffix = count > 1 && words[1][0] != '-' ? strrchr(words[1], '.') : NULL;
    if (suffix && strcmp(suffix, ".lua") == 0)
        return options_report(problem_of(
            PROBLEM_MALFORMED, "a creature's file is no command. Did you mean \"vivarium try %s\"?",
            words[1]));
    if (count > 1 && !is_for_play(words[1]))
        return options_run(&vivarium, count, words);
    struct arena arena = {0};
    char **with_command = arena_alloc(&arena, (size_t)count + 2, sizeof *words);
    memcpy(with_command + 1, words, (size_t)count * sizeof *words);
    with_command[0] = words[0];
    with_command[1] = arena_text(&arena, play_command.name);
    const int status = options_run(&vivarium, count + 1, with_command);
    arena_free(&arena);
    return status;
}
