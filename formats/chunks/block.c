#include "formats/chunks/block.h"

#include <assert.h>
#include <stdlib.h>
#include <zstd.h>

enum {
    LAST_CHUNK_ODDS = 256, /* past the least size, one chunk in so many ends a block */
};

struct block block_take(struct span *index)
{
    assert(index->length >= CHUNK_ENTRY_BYTES);
    struct span entries = {index->data, 0};
    int64_t size = 0;
    struct span rest = *index;
    for (struct chunk chunk; entries.length < BLOCK_MAX_INDEX_BYTES && chunk_take(&rest, &chunk) &&
                             size + chunk.size <= BLOCK_MAX_BYTES;) {
        size += chunk.size;
        entries.length += CHUNK_ENTRY_BYTES;
        *index = rest;
        if (size >= BLOCK_MIN_BYTES && chunk.id % LAST_CHUNK_ODDS == 0)
            break;
    }
    return (struct block){size, content_of_bytes(entries)};
}

bool block_is_valid(const struct block *block)
{
    return block->size > 0 && block->size <= BLOCK_MAX_BYTES && block->index.size > 0 &&
           block->index.size <= BLOCK_MAX_INDEX_BYTES && block->index.size % CHUNK_ENTRY_BYTES == 0;
}

int64_t block_max_frame(int64_t size)
{
    return ZSTD_COMPRESSBOUND(size);
}

int64_t block_read_length(const char bytes[static BLOCK_LENGTH_BYTES])
{
    int64_t length = 0;
    for (size_t i = BLOCK_LENGTH_BYTES; i--;)
        length = length << 8 | (uint8_t)bytes[i];
    return length;
}

bool block_decompress(struct span frame, char *content, size_t size)
{
    return ZSTD_decompress(content, size, frame.data, frame.length) == size;
}

static bool has_chunks(struct span content, struct span index)
{
    for (struct chunk chunk; chunk_take(&index, &chunk);) {
        const size_t size = (size_t)chunk.size;
        if (size > content.length ||
            !chunk_equal(chunk_of((struct span){content.data, size}), chunk))
            return false;
        content = (struct span){content.data + size, content.length - size};
    }
    return !content.length;
}

bool block_file_is_intact(const struct block *block, struct span file)
{
    assert(block_is_valid(block));
    const struct span index = {file.data, (size_t)block->index.size};
    const size_t head = index.length + BLOCK_LENGTH_BYTES;
    if (file.length < head)
        return false;
    const struct span frame = {file.data + head, file.length - head};
    const struct content found = content_of_bytes(index);
    if (!content_equal(&found, &block->index) ||
        block_read_length(file.data + index.length) != (int64_t)frame.length)
        return false;
    if (!frame.length)
        return true;
    const size_t size = (size_t)block->size;
    char *content = memory_alloc(size, 1);
    const bool intact =
        block_decompress(frame, content, size) && has_chunks((struct span){content, size}, index);
    free(content);
    return intact;
}
