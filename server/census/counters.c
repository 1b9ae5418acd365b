#include "server/census/counters.h"

#include <strings.h>

int counters_index(const struct settings *settings, const char *name)
{
    for (size_t i = 0; i < settings->census.counters.count; i++) {
        const char *known = settings->census.counters.items[i];
        if ((known[0] | 0x20) == (name[0] | 0x20) && strcasecmp(known, name) == 0)
            return (int)i;
    }
    return -1;
}

uint32_t counters_used(const struct counter_ids *ids, const uint64_t *values)
{
    uint32_t used = 0;
    for (size_t i = 0; i < ids->count; i++)
        used |= (uint32_t)(values[i] != 0) << i;
    return used;
}

void counters_pack(struct buffer *out, const struct counter_ids *ids, const uint64_t *values,
                   uint32_t used)
{
    uint64_t count = 0;
    for (uint32_t left = used; left; left &= left - 1)
        count++;
    pack_number(out, count);
    for (; used; used &= used - 1) {
        pack_number(out, (uint64_t)ids->ids[counters_first(used)]);
        pack_number(out, values[counters_first(used)]);
    }
}

uint32_t counters_unpack(struct unpacker *from, const struct counter_ids *ids, uint64_t *values)
{
    uint32_t used = 0;
    for (uint64_t left = unpack_number(from); left && !from->damaged; left--) {
        const uint64_t id = unpack_number(from);
        const uint64_t value = unpack_number(from);
        for (size_t i = 0; i < ids->count; i++)
            if ((uint64_t)ids->ids[i] == id) {
                values[i] += value;
                used |= UINT32_C(1) << i;
                break;
            }
    }
    return used;
}
