/* Finds the spikes in the history of populations: sudden rises that more peers do not explain. A
 * spike is a hint for an admin, and changes nothing. For a worker. */
#pragma once

#include "server/history/timeline.h"

struct spike {
    struct name species; /* with a NULL key, the spike is in the total */
    int64_t from;        /* the steps in which it stands out */
    int64_t to;
    int64_t peak;
    int64_t usual;
};

struct spikes {
    struct spike *items;
    size_t count;
};

/* Returns the highest spike of each series in a timeline of populations, the largest first, in the
 * timeline's arena. It looks at the total, the most reported species and those that set a record.
 */
struct spikes moderation_spikes(const struct timeline *timeline);
