#include "http/spares.h"

enum {
    MAX_KEPT_BYTES = 32 * 1024, /* of an arena or a buffer */
};

struct request_memory spares_take(struct spares *spares)
{
    return spares->count ? spares->items[--spares->count] : (struct request_memory){0};
}

static void empty_buffer(struct buffer *buffer, size_t keep)
{
    buffer->length = 0;
    if (buffer->capacity > keep)
        buffer_free(buffer);
}

static void empty(struct request_memory *memory, size_t keep)
{
    arena_reset(&memory->arena, keep);
    empty_buffer(&memory->body, keep);
    empty_buffer(&memory->reply_body, keep);
}

void spares_put(struct spares *spares, struct request_memory memory)
{
    const bool has_room = spares->count < MAX_SPARES;
    empty(&memory, has_room ? MAX_KEPT_BYTES : 0);
    if (has_room)
        spares->items[spares->count++] = memory;
}

void spares_free(struct spares *spares)
{
    while (spares->count)
        empty(&spares->items[--spares->count], 0);
}
