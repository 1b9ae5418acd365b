/* The subcommands of `muster`. Each has a file or a folder of its name in cli/, except that restore
 * and check are in backup.c. cli/shared/ has what several of them use, and serve.h has the steps
 * for those that run a server or work on its data folder.
 *
 * A subcommand is a struct command: a table of options, and a function that gets them parsed and
 * returns the exit status. The help, the man page and the shell completions are generated from the
 * same table. To add a subcommand, define its struct, declare it here and list it in main.c. */
#pragma once

#include "base/terminal/options.h"

extern const struct command serve_command;
extern const struct command demo_command;
extern const struct command simulate_command;
extern const struct command link_command;
extern const struct command world_command;
extern const struct command area_command;
extern const struct command token_command;
extern const struct command backup_command;
extern const struct command restore_command;
extern const struct command check_command;
extern const struct command admin_command;
extern const struct command keys_command;
extern const struct command release_command;
extern const struct command settings_command;
