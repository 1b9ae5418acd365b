/* What a property holds and a tag carries. Nothing here allocates, or depends on the locale. */
#pragma once

#include "base/text/span.h"

enum {
    VALUE_NUMBER_SIZE = 32,
};

/* Stored: never renumber. */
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

/* An integer where the number is whole, so that 45.0 and 45 are one value. */
struct value value_of_number(double number);

/* A number, or true or false in any case. VALUE_NONE for any other word. */
struct value value_of_word(struct span word);

/* The number that a value is, or that its text spells. */
bool value_to_number(struct value value, double *number);

/* A text as it is, and anything else in `room`: a number with the fewest digits that read back as
 * the same number. */
const char *value_format(struct value value, char room[VALUE_NUMBER_SIZE]);

bool value_equal(struct value a, struct value b);
