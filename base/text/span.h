/* Spans: views of text that is owned elsewhere, with functions to split and parse them. Nothing
 * here allocates. Only span_to_number(), and span_to_integer() through it, depend on the locale,
 * which the server and the launcher leave as "C". */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* A span is not zero-terminated, unless the function that returns it says so. */
struct span {
    const char *data;
    size_t length;
};

/* Expands to the two arguments that "%.*s" needs. */
#define SPAN_ARGUMENTS(span) (int)(span).length, (span).data

static inline struct span span_of_bytes(const void *bytes, size_t length)
{
    return (struct span){bytes, length};
}

static inline const uint8_t *span_bytes(struct span span)
{
    return (const uint8_t *)span.data;
}

struct span span_of(const char *text);
/* Returns the span without ASCII white space at either end. */
struct span span_trim(struct span span);
/* Returns whether the span equals `text`, ignoring ASCII case. */
bool span_is(struct span span, const char *text);
/* If the span starts with `prefix`, ignoring ASCII case, removes it and returns true. */
bool span_skip(struct span *span, const char *prefix);
/* Moves the part before the next `separator` from `rest` to `piece`. The last piece has no
 * separator, and sets `rest->data` to NULL. Returns false if that was already NULL. */
bool span_split(struct span *rest, char separator, struct span *piece);
/* Copies the span as a zero-terminated string. Returns false if it does not fit in `size` bytes or
 * contains a zero byte. */
bool span_copy(struct span span, char *copy, size_t size);

/* Writes up to 20 digits and no terminating zero, and returns their end. */
char *text_put_digits(char *text, uint64_t number);

/* Parses the digits at the start of the span, and removes them. Returns false if there are none, or
 * if they overflow an int64_t. */
bool span_take_digits(struct span *span, int64_t *number);
/* Parses the whole span as an integer, such as 45, -45, +45, 45.0 or 4.5e1. */
bool span_to_integer(struct span span, int64_t *number);
/* Parses the whole span as a finite decimal number. */
bool span_to_number(struct span span, double *number);
/* Parses the whole span as true, yes, on or 1, or as false, no, off or 0. */
bool span_to_boolean(struct span span, bool *truth);
/* Converts a double to an integer. Returns false if it has a fraction, or is beyond 2^53, where a
 * double is no longer exact. */
bool text_whole_number(double number, int64_t *whole);

/* Returns the value of a hexadecimal digit, or -1. */
int text_hex_digit(char digit);

/* Finds the closest match for a "did you mean" message. Set `wanted` and zero the rest, call
 * nearest_offer() for each candidate, and then read `best`. The strings are not copied. */
struct nearest {
    const char *wanted;
    const char *best;
    size_t distance;
};

void nearest_offer(struct nearest *nearest, const char *candidate);
