/* The subcommands of `muster`, one for each file. */
#pragma once

#include "base/terminal/options.h"

extern const struct command serve_command;
extern const struct command demo_command;
extern const struct command simulate_command;
extern const struct command token_command;
extern const struct command backup_command;
extern const struct command restore_command;
extern const struct command check_command;
extern const struct command admin_command;
extern const struct command keys_command;
extern const struct command release_command;
extern const struct command settings_command;
