/* `muster release publish`. */
#pragma once

#include "cli/shared/publisher.h"

/* Signs a folder as a release, and uploads the files that the server lacks. All checks come before
 * the first upload, and players see the release only after the last call has succeeded. */
struct problem release_publish(struct publisher *publisher);

/* Parses a percentage such as "10" or "10%". A NULL text gives -1. */
struct problem release_parse_percent(const char *text, int64_t *percent);
