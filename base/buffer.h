/* A growable array of bytes on the heap. A zeroed buffer is empty. Only one thread at a time may
 * use a buffer. */
#pragma once

#include "base/memory.h"

#include <stdint.h>
#include <string.h>

struct buffer {
    char *data; /* not terminated: see buffer_text() */
    size_t length;
    size_t capacity;
};

/* The slow path of buffer_reserve(). Call that instead. */
void buffer_grow(struct buffer *buffer, size_t extra);

/* Returns the end of the content, where up to `extra` bytes may be written. The caller then adds
 * the number of bytes that it wrote to `length`. */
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
/* Appends a number with at most `decimals` decimal places and no trailing zeros. */
void buffer_add_decimal(struct buffer *buffer, double number, int decimals);
PRINTF_LIKE(2) void buffer_format(struct buffer *buffer, const char *format, ...);

/* Returns the content with a terminating zero. It is valid until the buffer next changes. */
const char *buffer_text(struct buffer *buffer);

/* Frees the content, and leaves the buffer empty and ready for use. */
void buffer_free(struct buffer *buffer);
