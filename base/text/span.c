#include "base/text/span.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_COMPARED_LENGTH = 128,
};

static char lower(char character)
{
    return (char)(character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character);
}

static bool is_space(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

struct span span_trim(struct span span)
{
    for (; span.length && is_space(span.data[0]); span.length--)
        span.data++;
    while (span.length && is_space(span.data[span.length - 1]))
        span.length--;
    return span;
}

bool span_skip(struct span *span, const char *prefix)
{
    size_t length = 0;
    for (; prefix[length]; length++)
        if (length == span->length || lower(span->data[length]) != lower(prefix[length]))
            return false;
    if (length)
        *span = (struct span){span->data + length, span->length - length};
    return true;
}

bool span_is(struct span span, const char *text)
{
    return strlen(text) == span.length && span_skip(&span, text);
}

bool span_split(struct span *rest, char separator, struct span *piece)
{
    if (!rest->data)
        return false;
    const char *end = memchr(rest->data, separator, rest->length);
    *piece = (struct span){rest->data, end ? (size_t)(end - rest->data) : rest->length};
    *rest = end ? (struct span){end + 1, rest->length - piece->length - 1} : (struct span){0};
    return true;
}

bool span_copy(struct span span, char *copy, size_t size)
{
    if (span.length >= size || (span.length && memchr(span.data, 0, span.length)))
        return false;
    if (span.length)
        memcpy(copy, span.data, span.length);
    copy[span.length] = '\0';
    return true;
}

bool span_take_digits(struct span *span, int64_t *number)
{
    size_t length = 0;
    *number = 0;
    for (; length < span->length && span->data[length] >= '0' && span->data[length] <= '9';
         length++)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, span->data[length] - '0', number))
            return false;
    if (length)
        *span = (struct span){span->data + length, span->length - length};
    return length > 0;
}

#define PAIRS(tens) \
    tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"

char *text_put_digits(char *text, uint64_t number)
{
    static const char pairs[] = PAIRS("0") PAIRS("1") PAIRS("2") PAIRS("3") PAIRS("4") PAIRS("5")
        PAIRS("6") PAIRS("7") PAIRS("8") PAIRS("9");
    char *end = text + 1 + (number >= 10) + (number >= 100) + (number >= 1000) + (number >= 10000);
    for (uint64_t rest = number / 100000; rest; rest /= 10)
        end++;
    for (char *digits = end; number >= 10; number /= 100)
        memcpy(digits -= 2, pairs + number % 100 * 2, 2);
    if ((end - text) % 2)
        *text = (char)('0' + number);
    return end;
}

bool text_whole_number(double number, int64_t *whole)
{
    if (!(number >= -0x1p53 && number <= 0x1p53))
        return false;
    *whole = (int64_t)number;
    return (double)*whole == number;
}

bool span_to_integer(struct span span, int64_t *number)
{
    struct span rest = span;
    const bool negative = span_skip(&rest, "-");
    if (span_take_digits(&rest, number) && rest.length == 0) {
        *number = negative ? -*number : *number;
        return true;
    }
    double decimal;
    return span_to_number(span, &decimal) && text_whole_number(decimal, number);
}

bool span_to_number(struct span span, double *number)
{
    char copy[64];
    /* strtod() alone would also take "nan", "inf" and hexadecimal. */
    if (!span.length || !span_copy(span, copy, sizeof copy) ||
        strspn(copy, "0123456789+-.eE") != span.length)
        return false;
    char *end;
    *number = strtod(copy, &end);
    return *end == '\0' && __builtin_isfinite(*number);
}

bool span_to_boolean(struct span span, bool *truth)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (span_is(span, words[i])) {
            *truth = i % 2;
            return true;
        }
    return false;
}

int text_hex_digit(char digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    const char letter = lower(digit);
    return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

/* Counts the edits between two texts, where swapping two neighbours is one edit. Ignores ASCII
 * case, and everything after MAX_COMPARED_LENGTH bytes. */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t a_length = strnlen(a, MAX_COMPARED_LENGTH);
    const size_t b_length = strnlen(b, MAX_COMPARED_LENGTH);
    size_t rows[3][MAX_COMPARED_LENGTH + 1] = {{0}};
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            const size_t changed = above[j - 1] + (lower(a[i - 1]) != lower(b[j - 1]));
            row[j] = MIN(changed, MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && lower(a[i - 1]) == lower(b[j - 2]) &&
                lower(a[i - 2]) == lower(b[j - 1]))
                row[j] = MIN(row[j], rows[(i + 1) % 3][j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

/* Ignores ASCII case. Windows has no strcasestr(). */
static bool has_part(const char *text, const char *part)
{
    for (struct span rest = span_of(text); rest.length; rest.data++, rest.length--)
        if (span_skip(&rest, part))
            return true;
    return false;
}

void nearest_offer(struct nearest *nearest, const char *candidate)
{
    /* A candidate that contains the whole input counts as close, however much longer it is. */
    const bool contains = strlen(nearest->wanted) >= 3 && has_part(candidate, nearest->wanted);
    const size_t edits = edit_distance(nearest->wanted, candidate);
    const size_t distance = contains ? MIN(edits, 2) : edits;
    if (!nearest->best || distance < nearest->distance) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}
