#include "base/types/value.h"

#include <float.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A game that links libmuster may have chosen a locale with a decimal comma. */
static locale_t enter_plain_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_plain_locale(locale_t earlier)
{
    freelocale(uselocale(earlier));
}

struct value value_of_number(double number)
{
    /* Also past 2^53: such a number is written as plain digits, which read back as an integer. */
    const bool fits = number >= -0x1p63 && number < 0x1p63;
    return fits && (double)(int64_t)number == number
               ? (struct value){VALUE_INTEGER, .integer = (int64_t)number}
               : (struct value){VALUE_NUMBER, .number = number};
}

static bool to_exact_integer(struct span word, int64_t *integer)
{
    /* Its digits alone are too large. */
    if (span_is(word, "-9223372036854775808")) {
        *integer = INT64_MIN;
        return true;
    }
    const bool negative = span_skip(&word, "-");
    if (!span_take_digits(&word, integer) || word.length)
        return false;
    *integer = negative ? -*integer : *integer;
    return true;
}

struct value value_of_word(struct span word)
{
    if (span_is(word, "true") || span_is(word, "false"))
        return (struct value){VALUE_BOOLEAN, .truth = span_is(word, "true")};
    int64_t integer;
    if (to_exact_integer(word, &integer))
        return (struct value){VALUE_INTEGER, .integer = integer};
    if (!word.length || !strchr("0123456789+-.", word.data[0]))
        return (struct value){VALUE_NONE};
    double number;
    locale_t earlier = enter_plain_locale();
    const bool is_number = span_to_number(word, &number);
    leave_plain_locale(earlier);
    return is_number ? value_of_number(number) : (struct value){VALUE_NONE};
}

bool value_to_number(struct value value, double *number)
{
    if (value.kind == VALUE_TEXT)
        value = value_of_word(span_of(value.text));
    if (value.kind != VALUE_INTEGER && value.kind != VALUE_NUMBER)
        return false;
    *number = value.kind == VALUE_NUMBER ? value.number : (double)value.integer;
    return true;
}

static void format_number(double number, char room[VALUE_NUMBER_SIZE])
{
    locale_t earlier = enter_plain_locale();
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(room, VALUE_NUMBER_SIZE, "%.*g", digits, number);
        if (strtod(room, NULL) == number)
            break;
    }
    leave_plain_locale(earlier);
}

const char *value_format(struct value value, char room[VALUE_NUMBER_SIZE])
{
    switch (value.kind) {
    case VALUE_TEXT:
        return value.text;
    case VALUE_BOOLEAN:
        return value.truth ? "true" : "false";
    case VALUE_INTEGER:
        snprintf(room, VALUE_NUMBER_SIZE, "%" PRId64, value.integer);
        return room;
    case VALUE_NUMBER:
        format_number(value.number, room);
        return room;
    default:
        return "";
    }
}

bool value_equal(struct value a, struct value b)
{
    if (a.kind != b.kind)
        return false;
    switch (a.kind) {
    case VALUE_TEXT:
        return strcmp(a.text, b.text) == 0;
    case VALUE_BOOLEAN:
        return a.truth == b.truth;
    case VALUE_INTEGER:
        return a.integer == b.integer;
    case VALUE_NUMBER:
        return a.number == b.number;
    default:
        return true;
    }
}
