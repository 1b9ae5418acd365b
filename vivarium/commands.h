/* The two commands of vivarium, and what they share. */
#pragma once

#include "base/terminal/options.h"

extern const struct command play_command;
extern const struct command try_command;

/* Finds vivarium-worker, which lies beside the program. */
struct problem command_find_worker(struct arena *arena, const char **path);

/* Reads a creature's file into the arena, in the one form of definition_normalize(). */
struct problem command_read_code(struct arena *arena, const char *path, struct span *code);

/* Leaves `number` as it is if `text` is NULL. */
struct problem command_parse_number(const char *option, const char *text, int64_t low, int64_t high,
                                    int64_t *number);
