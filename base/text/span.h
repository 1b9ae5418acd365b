/* Looking at text without copying it. Nothing here depends on the locale. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* Part of a longer text: not terminated. */
struct span {
    const char *data;
    size_t length;
};

/* The two arguments of "%.*s". */
#define SPAN_ARGUMENTS(span) (int)(span).length, (span).data

struct span span_of(const char *text);
/* Without ASCII white space at either end. */
struct span span_trim(struct span span);
/* Whether it equals `text`, ASCII case aside. */
bool span_is(struct span span, const char *text);
/* Drops `prefix` from the span if it starts so, ASCII case aside. */
bool span_skip(struct span *span, const char *prefix);
/* Moves the part before the next `separator` from `rest` to `piece`. False once all is taken. */
bool span_split(struct span *rest, char separator, struct span *piece);
/* Copies and terminates, if it fits in `size` and holds no zero byte. */
bool span_copy(struct span span, char *copy, size_t size);

/* Writes up to 20 digits and no terminating zero, and returns their end. */
char *text_put_digits(char *text, uint64_t number);

/* Takes the digits at the span's start. False if there are none, or too many for an int64_t. */
bool span_take_digits(struct span *span, int64_t *number);
/* The whole span as 45, -45, +45, 45.0 or 4.5e1. */
bool span_to_integer(struct span span, int64_t *number);
/* The whole span as a finite decimal number. */
bool span_to_number(struct span span, double *number);
/* The whole span as true, yes, on or 1, or their opposites. */
bool span_to_boolean(struct span span, bool *truth);
/* Whether a number is whole, and small enough for a double to hold it exactly. */
bool text_whole_number(double number, int64_t *whole);

/* The value of a hexadecimal digit, or -1. */
int text_hex_digit(char digit);

/* For "did you mean": start as {.wanted = text}, offer each candidate, then read `best`. */
struct nearest {
    const char *wanted;
    const char *best;
    size_t distance;
};

void nearest_offer(struct nearest *nearest, const char *candidate);
