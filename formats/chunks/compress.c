/* The compressing half of block.h. */
#include "formats/chunks/block.h"

#include <stdlib.h>
#include <zstd.h>

enum {
    TRIAL_LEVEL = 1,
    LEVEL = 9,
    MIN_GAIN_PERCENT = 1,
    MAX_FILES_WITHOUT_FRAME = 4, /* each would cost a request */
};

static bool is_smaller(size_t compressed, size_t plain)
{
    return compressed < plain - plain * MIN_GAIN_PERCENT / 100;
}

/* Much of a game is compressed already. A quick trial spares that the slow level. */
void block_compress(struct buffer *out, struct span content)
{
    const size_t capacity = ZSTD_compressBound(content.length);
    char *frame = buffer_reserve(out, capacity);
    size_t length = ZSTD_compress(frame, capacity, content.data, content.length, TRIAL_LEVEL);
    if (is_smaller(length, content.length))
        length = ZSTD_compress(frame, capacity, content.data, content.length, LEVEL);
    if (ZSTD_isError(length))
        abort(); /* the capacity is enough, so memory has run out */
    out->length += length;
}

void block_write_file(struct buffer *out, struct span index, struct span content, size_t file_count)
{
    buffer_add(out, index.data, index.length);
    buffer_add(out, (char[BLOCK_LENGTH_BYTES]){0}, BLOCK_LENGTH_BYTES);
    const size_t head = out->length;
    block_compress(out, content);
    if (file_count <= MAX_FILES_WITHOUT_FRAME && !is_smaller(out->length - head, content.length))
        out->length = head;
    for (size_t i = 0; i < BLOCK_LENGTH_BYTES; i++)
        out->data[head - BLOCK_LENGTH_BYTES + i] = (char)((out->length - head) >> 8 * i);
}
