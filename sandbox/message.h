/* The messages between a program and its sandboxed worker. Both come from one build, so structs are
 * sent as they lie in memory. On the socket, each message follows its length as a uint32_t. */
#pragma once

#include "base/buffer.h"
#include "base/text/span.h"

enum {
    SANDBOX_SOCKET = 3, /* the worker's descriptor */
    SANDBOX_MAX_MESSAGE_BYTES = 4 * 1024 * 1024,
};

/* Removes `length` bytes from the front of a message. Returns false if it has fewer. */
static inline bool message_take_span(struct span *message, size_t length, struct span *part)
{
    if (message->length < length)
        return false;
    *part = (struct span){message->data, length};
    *message = (struct span){message->data + length, message->length - length};
    return true;
}

static inline bool message_take(struct span *message, void *item, size_t size)
{
    struct span part;
    if (!message_take_span(message, size, &part))
        return false;
    memcpy(item, part.data, size);
    return true;
}

/* Empties the buffer, and leaves room for the length, which message_finish() sets. */
static inline void message_start(struct buffer *out)
{
    out->length = 0;
    buffer_add(out, &(uint32_t){0}, sizeof(uint32_t));
}

static inline void message_finish(struct buffer *out)
{
    const uint32_t length = (uint32_t)(out->length - sizeof length);
    memcpy(out->data, &length, sizeof length);
}
