/* Starts the game, and supervises it until it exits. */
#pragma once

#include "base/terminal/options.h"
#include "client/launcher/install.h"

/* Starts the current version without waiting for the network, forwards signals to it, and checks
 * for updates in a child process. It records whether the version survived its trial period, which
 * may roll it back. `status` gets the game's status from waitpid(). */
struct problem run_game(struct install *install, const struct option_list *arguments, int *status);

/* Makes the launcher end as the game did. If a signal killed the game, this raises the same signal.
 * Otherwise it returns the game's exit status, for main() to return. */
int run_exit_like_game(int status);
