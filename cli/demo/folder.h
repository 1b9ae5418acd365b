/* The demo's data folder, which is emptied at each start. */
#pragma once

#include "base/arena.h"
#include "base/problem.h"

/* Creates the folder, or empties one that has the marker file of an earlier demo. Fails without
 * changing anything if the folder holds other files, or if a server is using it. */
struct problem demo_folder_prepare(struct arena *arena, const char *folder);
