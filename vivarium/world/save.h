/* The whole world as JSON, in format 1. A save is checked as a stranger's teleport is. */
#pragma once

#include "vivarium/world/world.h"

#include <jansson.h>

json_t *save_write(struct world *world);
json_t *save_write_counters(const int64_t counters[static COUNTERS]);

/* Leaves out each species and creature that is invalid, and counts those in `damaged`. Gives
 * PROBLEM_MALFORMED if this is no save at all, PROBLEM_UNSUPPORTED_TYPE if its format is newer, and
 * PROBLEM_UNAVAILABLE if no worker can start. */
struct problem save_read(const json_t *save, const struct world_host *host, struct world **world,
                         size_t *damaged);
