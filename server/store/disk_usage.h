/* What the database takes of its disk, and what is left. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

struct disk_usage {
    int64_t database_bytes; /* with its write-ahead log */
    int64_t free_bytes;     /* or -1 if the system does not say */
};

struct disk_usage disk_usage_measure(struct arena *arena, const char *database);
