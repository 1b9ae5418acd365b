/* The demo's data folder, which starts afresh each time. */
#pragma once

#include "base/arena.h"
#include "base/problem.h"

/* Makes the folder, or empties one that an earlier demo marked as its own. Refuses, and changes
 * nothing, if it holds anything else or a server has it. */
struct problem folder_claim_for_demo(struct arena *arena, const char *folder);
