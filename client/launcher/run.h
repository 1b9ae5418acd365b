/* Starting the game, and standing by it until it ends. */
#pragma once

#include "base/terminal/options.h"
#include "client/launcher/install.h"

/* Starts the current version at once, passes signals on to it, and updates in the background.
 * `status` is the game's, as from waitpid(). */
struct problem run_game(struct install *install, const struct option_list *arguments, int *status);

/* Ends this process as the game ended: by its signal, or by returning its exit status. */
int run_end_like(int status);
