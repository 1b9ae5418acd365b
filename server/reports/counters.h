/* Counters are held in arrays in the order of census.counters, and stored by the ids of their
 * names, so that the setting may change. */
#pragma once

#include "formats/pack/pack.h"
#include "server/settings/settings.h"

struct counter_ids {
    int64_t ids[MAX_COUNTERS];
    size_t count;
};

/* The place of the counter whose name has this id, or -1. */
int counters_place(const struct counter_ids *ids, uint64_t id);

/* The lowest place in a set that has a bit for each. */
static inline size_t counters_first(uint32_t set)
{
    _Static_assert(MAX_COUNTERS <= 32, "each counter needs a bit");
    return (size_t)__builtin_ctz(set);
}

/* How many are not 0, then the id and the value of each. */
void counters_pack(struct buffer *out, const struct counter_ids *ids, const uint64_t *values);

/* Adds to `values`, and skips counters that are no longer set. */
void counters_unpack(struct unpacker *from, const struct counter_ids *ids, uint64_t *values);
