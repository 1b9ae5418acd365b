/* Starts the game, and supervises it until its last process has ended. */
#pragma once

#include "base/os/process.h"
#include "base/terminal/options.h"
#include "client/launcher/install.h"

/* The heading of a message box. */
#define CANNOT_START "The game cannot be started."

/* Starts the current version without waiting for the network, forwards signals to it, and checks
 * for updates in a helper process, or afterwards if the game ended before the first check. It
 * records whether the version survived its trial period, which may roll it back. Only a critical
 * update or a recall that an earlier check found is installed before the start.
 *
 * `ending` gets the way that the game ended, for process_end_like(). If its program cannot be
 * started, this prints why, and `ending` has the status 127. */
struct problem run_game(struct install *install, const struct option_list *arguments,
                        struct process_ending *ending);

/* One update check as run_game() makes it: quiet, and skipped if another launcher is updating. */
void run_background_check(struct install *install);
