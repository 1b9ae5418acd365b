/* A growing run of bytes on the heap. A zeroed buffer is an empty one. One thread at a time. */
#pragma once

#include "base/memory.h"

#include <stdint.h>
#include <string.h>

struct buffer {
    char *data; /* not terminated: see buffer_text() */
    size_t length;
    size_t capacity;
};

void buffer_grow(struct buffer *buffer, size_t extra);

/* Where up to `extra` bytes may be written. The caller then adds to `length` what it wrote. */
static inline char *buffer_reserve(struct buffer *buffer, size_t extra)
{
    if (buffer->capacity - buffer->length <= extra)
        buffer_grow(buffer, extra);
    return buffer->data + buffer->length;
}

static inline void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
    if (length)
        memcpy(buffer_reserve(buffer, length), bytes, length);
    buffer->length += length;
}

static inline void buffer_add_char(struct buffer *buffer, char character)
{
    *buffer_reserve(buffer, 1) = character;
    buffer->length++;
}

static inline void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_integer(struct buffer *buffer, int64_t number);
/* With at most `decimals` places, and no trailing zeros. */
void buffer_add_decimal(struct buffer *buffer, double number, int decimals);
PRINTF_LIKE(2) void buffer_format(struct buffer *buffer, const char *format, ...);

/* The content with a terminating zero, valid until the next change. */
const char *buffer_text(struct buffer *buffer);

/* Leaves the buffer empty and ready for use. */
void buffer_free(struct buffer *buffer);
