#include "base/types/value.h"

#include "base/os/system.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* What fits beside a sign, "0.", the digits and the terminating zero. */
    MAX_LEADING_ZEROS = VALUE_NUMBER_SIZE - DBL_DECIMAL_DIG - 4,
};

struct value value_of_number(double number)
{
    /* A number above 2^53 becomes an integer too, because it is written as plain digits, which
     * parse back as an integer. */
    const bool fits = number >= -0x1p63 && number < 0x1p63;
    return fits && (double)(int64_t)number == number
               ? (struct value){VALUE_INTEGER, .integer = (int64_t)number}
               : (struct value){VALUE_NUMBER, .number = number};
}

static bool to_exact_integer(struct span word, int64_t *integer)
{
    /* The digits of INT64_MIN would overflow without their sign. */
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
    /* A game that links libmuster may have chosen a locale with a decimal comma. */
    void *previous = system_enter_c_locale();
    const bool is_number = span_to_number(word, &number);
    system_leave_c_locale(previous);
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

static void format_number(double number, char text[VALUE_NUMBER_SIZE])
{
    void *previous = system_enter_c_locale();
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, VALUE_NUMBER_SIZE, "%.*g", digits, number);
        if (strtod(text, NULL) == number)
            break;
    }
    /* People write 0.00004, not 4e-05. The digits before the exponent tell how many places that
     * takes. */
    const char *exponent = strstr(text, "e-");
    const long zeros = exponent ? strtol(exponent + 2, NULL, 10) - 1 : 0;
    if (exponent && zeros <= MAX_LEADING_ZEROS) {
        const ptrdiff_t significant = exponent - text - (number < 0) - (strchr(text, '.') != NULL);
        snprintf(text, VALUE_NUMBER_SIZE, "%.*f", (int)(zeros + significant), number);
    }
    system_leave_c_locale(previous);
}

const char *value_format(struct value value, char text[VALUE_NUMBER_SIZE])
{
    switch (value.kind) {
    case VALUE_TEXT:
        return value.text;
    case VALUE_BOOLEAN:
        return value.truth ? "true" : "false";
    case VALUE_INTEGER:
        snprintf(text, VALUE_NUMBER_SIZE, "%" PRId64, value.integer);
        return text;
    case VALUE_NUMBER:
        format_number(value.number, text);
        return text;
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
