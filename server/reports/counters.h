/* Counters are held in arrays in the order of census.counters, and stored by the ids of their
 * names, so that the setting may change. */
#pragma once

#include "formats/pack/pack.h"
#include "server/settings/settings.h"

struct counter_ids {
    int64_t ids[MAX_COUNTERS];
    size_t count;
};

/* Returns the index of the counter whose name has this id, or -1. */
int counters_index(const struct counter_ids *ids, uint64_t id);

/* Returns the lowest index in a set of counters, which has one bit for each and is not empty. */
static inline size_t counters_first(uint32_t set)
{
    _Static_assert(MAX_COUNTERS <= 32, "each counter needs a bit");
    return (size_t)__builtin_ctz(set);
}

/* Writes the number of counters that are not 0, and then the id and the value of each. */
void counters_pack(struct buffer *out, const struct counter_ids *ids, const uint64_t *values);

/* Adds the packed counters to `values`, but for those that census.counters no longer lists. */
void counters_unpack(struct unpacker *from, const struct counter_ids *ids, uint64_t *values);
