/* A dynamically typed value, as a property or a tag holds it. A value does not own its text.
 * Nothing here depends on the locale. */
#pragma once

#include "base/text/span.h"

enum {
    VALUE_NUMBER_SIZE = 32,
};

/* These numbers are stored in the database, so they must never change. */
enum value_kind {
    VALUE_NONE,
    VALUE_BOOLEAN,
    VALUE_INTEGER,
    VALUE_NUMBER, /* finite */
    VALUE_TEXT,
};

struct value {
    enum value_kind kind;
    union {
        bool truth;
        int64_t integer;
        double number;
        const char *text;
    };
};

/* Returns an integer if the number is whole, so that 45.0 and 45 are the same value. */
struct value value_of_number(double number);

/* Parses a number, or true or false in any case. Returns VALUE_NONE for any other word. */
struct value value_of_word(struct span word);

/* Converts a number, or a text that spells a number, to a double. Returns false for any other
 * value. */
bool value_to_number(struct value value, double *number);

/* Returns the value as a string. A number is written into `text`, with the fewest digits that parse
 * back to the same number. */
const char *value_format(struct value value, char text[VALUE_NUMBER_SIZE]);

bool value_equal(struct value a, struct value b);
