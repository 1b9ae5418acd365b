/* Removes an install, and leaves the player's own files. */
#pragma once

#include "client/launcher/install.h"

/* Removes the game, the menu entry and the launcher's own files, and then the folder if nothing is
 * left in it. It fails while the game is running. After an interruption it can be run again. Takes
 * the install's lock. */
struct problem uninstall_game(struct install *install);
