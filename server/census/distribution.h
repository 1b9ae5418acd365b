/* Where the live totals come from. Any thread may call. */
#pragma once

#include "server/census/census.h"

/* The counted reports of one channel and version line from one country. */
struct distribution_entry {
    const char *channel;
    const char *line; /* or NULL */
    uint16_t country;
    int64_t peers;
    int64_t population; /* of the species, if one was asked for */
};

struct distribution {
    struct distribution_entry *items;
    size_t count;
};

/* Where a species lives, or with NULL, where any peer reports. Not for a network thread. */
struct distribution census_distribution(struct census *census, const struct slice *slice,
                                        const struct name *species, struct arena *arena);

/* How many peers' reports count. */
int64_t census_reporters(struct census *census);
