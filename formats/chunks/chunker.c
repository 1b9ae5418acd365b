/* FastCDC with normalized chunking, as Xia and others describe it (USENIX ATC 2016). */
#include "formats/chunks/chunker.h"

#include <sodium.h>

enum {
    NORMAL_BYTES = 4 * 1024,
    ID_BYTES = 8,
};

/* A cut falls where these top bits of the rolling hash are zero. It is rare before the normal size
 * and likely after it, which keeps the sizes close together. */
#define STRICT_MASK (~UINT64_C(0) << (64 - 13))
#define LOOSE_MASK (~UINT64_C(0) << (64 - 10))

static uint64_t read_little_endian(const uint8_t *bytes, size_t length)
{
    uint64_t number = 0;
    while (length--)
        number = number << 8 | bytes[length];
    return number;
}

struct chunk chunk_of(struct span bytes)
{
    uint8_t hash[16];
    crypto_generichash(hash, sizeof hash, (const uint8_t *)bytes.data, bytes.length, NULL, 0);
    return (struct chunk){read_little_endian(hash, ID_BYTES), (int64_t)bytes.length};
}

bool chunk_equal(struct chunk a, struct chunk b)
{
    return a.id == b.id && a.size == b.size;
}

bool chunk_take(struct span *index, struct chunk *chunk)
{
    if (index->length < CHUNK_ENTRY_BYTES)
        return false;
    const uint8_t *entry = (const uint8_t *)index->data;
    chunk->id = read_little_endian(entry, ID_BYTES);
    chunk->size = (int64_t)read_little_endian(entry + ID_BYTES, CHUNK_ENTRY_BYTES - ID_BYTES);
    *index = (struct span){index->data + CHUNK_ENTRY_BYTES, index->length - CHUNK_ENTRY_BYTES};
    return true;
}

/* The first 256 outputs of SplitMix64, from a state of 0. */
static void fill_gear(uint64_t gear[static 256])
{
    for (uint64_t i = 0; i < 256; i++) {
        uint64_t mixed = (i + 1) * UINT64_C(0x9e3779b97f4a7c15);
        mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
        mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
        gear[i] = mixed ^ mixed >> 31;
    }
}

/* Returns the length of the first chunk. A cut depends on no byte after it. */
static size_t find_cut(const uint64_t gear[static 256], const uint8_t *bytes, size_t length)
{
    const size_t end = MIN(length, CHUNK_MAX_BYTES);
    uint64_t hash = 0;
    size_t at = CHUNK_MIN_BYTES;
    for (; at < MIN(end, NORMAL_BYTES); at++)
        if (!((hash = (hash << 1) + gear[bytes[at]]) & STRICT_MASK))
            return at + 1;
    for (; at < end; at++)
        if (!((hash = (hash << 1) + gear[bytes[at]]) & LOOSE_MASK))
            return at + 1;
    return end;
}

/* Cuts chunks off the pending bytes until no more than `keep` are left. */
static void cut_pending(struct chunker *chunker, size_t keep)
{
    struct buffer *pending = &chunker->pending;
    if (!chunker->gear[0])
        fill_gear(chunker->gear);
    size_t at = 0;
    while (pending->length - at > keep) {
        const char *start = pending->data + at;
        const size_t length = find_cut(chunker->gear, (const uint8_t *)start, pending->length - at);
        const struct chunk chunk = chunk_of((struct span){start, length});
        for (size_t i = 0; i < ID_BYTES; i++)
            buffer_add_char(&chunker->index, (char)(chunk.id >> 8 * i));
        buffer_add_char(&chunker->index, (char)length);
        buffer_add_char(&chunker->index, (char)(length >> 8));
        at += length;
    }
    if (at)
        memmove(pending->data, pending->data + at, pending->length - at);
    pending->length -= at;
}

struct problem chunker_add(void *context, struct span bytes)
{
    struct chunker *chunker = context;
    buffer_add(&chunker->pending, bytes.data, bytes.length);
    cut_pending(chunker, CHUNK_MAX_BYTES);
    return NO_PROBLEM;
}

void chunker_end_file(struct chunker *chunker)
{
    cut_pending(chunker, 0);
}

struct span chunker_index(const struct chunker *chunker)
{
    return (struct span){chunker->index.length ? chunker->index.data : "", chunker->index.length};
}

void chunker_free(struct chunker *chunker)
{
    buffer_free(&chunker->index);
    buffer_free(&chunker->pending);
}
