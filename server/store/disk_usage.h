/* The size of the database, and the free space on the data folder's disk. */
#pragma once

#include "server/store/store.h"

struct disk_usage {
    int64_t database_bytes; /* with its write-ahead log */
    int64_t free_bytes;     /* or -1 if the system does not say */
};

struct disk_usage disk_usage_measure(struct arena *arena, const struct store *store,
                                     const char *database, const char *folder);
