/* `muster release publish`. */
#pragma once

#include "cli/publisher/publisher.h"

/* Every check comes before the first upload, and the release is shown only by the last call. */
struct problem release_publish(struct publisher *publisher);

/* 10 or 10%. A NULL text gives -1. */
struct problem release_read_percent(const char *text, int64_t *percent);
