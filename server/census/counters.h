/* Counters are held in arrays in the order of census.counters, and stored by the ids of their
 * names, so that the setting may change. */
#pragma once

#include "base/pack.h"
#include "server/settings/settings.h"

struct counter_ids {
    int64_t ids[MOST_COUNTERS];
    size_t count;
};

/* The place of a name in census.counters, ASCII case aside, or -1. */
int counters_index(const struct settings *settings, const char *name);

/* A bit for each that is not 0. */
uint32_t counters_used(const struct counter_ids *ids, const uint64_t *values);
_Static_assert(MOST_COUNTERS <= 32, "each counter needs a bit");

static inline size_t counters_first(uint32_t used)
{
    return (size_t)__builtin_ctz(used);
}

/* How many are used, then the id and the value of each. */
void counters_pack(struct buffer *out, const struct counter_ids *ids, const uint64_t *values,
                   uint32_t used);

/* Adds to `values`, and skips counters that are no longer set. Returns those that it found. */
uint32_t counters_unpack(struct unpacker *from, const struct counter_ids *ids, uint64_t *values);
