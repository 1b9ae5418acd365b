#include "formats/chunks/finder.h"

/* A place is stored as one number: the source plus one, above the offset. */
enum {
    WANTED = 1,
    OFFSET_BITS = 42,
    MAX_SOURCES = (1 << (64 - OFFSET_BITS)) - 1,
};

#define MAX_OFFSET ((UINT64_C(1) << OFFSET_BITS) - 1)

static uint64_t key_of(struct chunk chunk)
{
    return chunk.id + (uint64_t)chunk.size;
}

void chunk_finder_want(struct chunk_finder *finder, struct span index)
{
    for (struct chunk chunk; chunk_take(&index, &chunk);)
        table_set_number(&finder->places, key_of(chunk), WANTED);
}

void chunk_finder_offer(struct chunk_finder *finder, size_t source, struct span index)
{
    uint64_t offset = 0;
    for (struct chunk chunk;
         source < MAX_SOURCES && offset <= MAX_OFFSET && chunk_take(&index, &chunk);
         offset += (uint64_t)chunk.size)
        if (table_number(&finder->places, key_of(chunk)) == WANTED)
            table_set_number(&finder->places, key_of(chunk),
                             (uint64_t)(source + 1) << OFFSET_BITS | offset);
}

bool chunk_finder_locate(const struct chunk_finder *finder, struct chunk chunk,
                         struct chunk_place *place)
{
    const uint64_t number = table_number(&finder->places, key_of(chunk));
    if (number <= WANTED)
        return false;
    *place =
        (struct chunk_place){(size_t)(number >> OFFSET_BITS) - 1, (int64_t)(number & MAX_OFFSET)};
    return true;
}

void chunk_finder_free(struct chunk_finder *finder)
{
    table_free(&finder->places);
}
