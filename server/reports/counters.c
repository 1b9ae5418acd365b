#include "server/reports/counters.h"

int counters_index(const struct counter_ids *ids, uint64_t id)
{
    for (size_t i = 0; i < ids->count; i++)
        if ((uint64_t)ids->ids[i] == id)
            return (int)i;
    return -1;
}

void counters_pack(struct buffer *out, const struct counter_ids *ids, const uint64_t *values)
{
    size_t used = 0;
    for (size_t i = 0; i < ids->count; i++)
        used += values[i] != 0;
    pack_number(out, used);
    for (size_t i = 0; i < ids->count; i++)
        if (values[i]) {
            pack_number(out, (uint64_t)ids->ids[i]);
            pack_number(out, values[i]);
        }
}

void counters_unpack(struct unpacker *from, const struct counter_ids *ids, uint64_t *values)
{
    for (uint64_t left = unpack_number(from); left && !from->damaged; left--) {
        const int index = counters_index(ids, unpack_number(from));
        const uint64_t value = unpack_number(from);
        if (index >= 0)
            values[index] += value;
    }
}
