#include "base/buffer.h"

#include "base/text/span.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FIRST_CAPACITY = 256,
};

void buffer_grow(struct buffer *buffer, size_t extra)
{
    const size_t doubled = MAX(buffer->capacity * 2, FIRST_CAPACITY);
    buffer->capacity = MAX(doubled, buffer->length + extra + 1);
    buffer->data = memory_resize(buffer->data, buffer->capacity, 1);
}

void buffer_add_integer(struct buffer *buffer, int64_t number)
{
    char *next = buffer_reserve(buffer, sizeof "-9223372036854775808");
    *next = '-';
    next =
        text_put_digits(next + (number < 0), number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
    buffer->length = (size_t)(next - buffer->data);
}

void buffer_add_decimal(struct buffer *buffer, double number, int decimals)
{
    if (number > -1e15 && number < 1e15 && number == (double)(int64_t)number) {
        buffer_add_integer(buffer, (int64_t)number);
        return;
    }
    buffer_format(buffer, "%.*f", decimals, number);
    if (decimals == 0)
        return;
    while (buffer->data[buffer->length - 1] == '0')
        buffer->length--;
    if (buffer->data[buffer->length - 1] == '.')
        buffer->length--;
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    for (size_t needed = 64;;) {
        char *end = buffer_reserve(buffer, needed);
        const size_t size = buffer->capacity - buffer->length;
        va_list arguments;
        va_start(arguments, format);
        const int length = vsnprintf(end, size, format, arguments);
        va_end(arguments);
        needed = (size_t)MAX(length, 0);
        if (needed < size) {
            buffer->length += needed;
            return;
        }
    }
}

const char *buffer_text(struct buffer *buffer)
{
    *buffer_reserve(buffer, 1) = '\0';
    return buffer->data;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
