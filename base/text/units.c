#include "base/text/units.h"

#include "base/clock.h"

#include <string.h>

struct unit {
    const char *spellings;
    int64_t factor;
};

static const struct unit durations[] = {
    {"s sec secs second seconds", SECOND},
    {"m min mins minute minutes", MINUTE},
    {"h hr hrs hour hours", HOUR},
    {"d day days", DAY},
    {"w week weeks", 7 * DAY},
    {NULL, 0},
};

static const struct unit sizes[] = {
    {"b byte bytes", 1},
    {"k kb kib", INT64_C(1) << 10},
    {"m mb mib", INT64_C(1) << 20},
    {"g gb gib", INT64_C(1) << 30},
    {"t tb tib", INT64_C(1) << 40},
    {NULL, 0},
};

/* Removes and returns the leading run of numeric characters, or of other characters. */
static struct span split_run(struct span *text, bool numeric)
{
    size_t length = 0;
    while (length < text->length && (strchr("0123456789.", text->data[length]) != NULL) == numeric)
        length++;
    const struct span run = {text->data, length};
    *text = (struct span){text->data + length, text->length - length};
    return span_trim(run);
}

static int64_t find_factor(const struct unit *units, struct span name)
{
    char word[16];
    if (!span_copy(name, word, sizeof word))
        return 0;
    for (; units->spellings; units++)
        for (struct span rest = span_of(units->spellings), one; span_split(&rest, ' ', &one);)
            if (span_is(one, word))
                return units->factor;
    return 0;
}

static bool parse_amount(struct span text, const struct unit *units, double max, int64_t *amount)
{
    double sum = 0;
    do {
        double number;
        if (!span_to_number(split_run(&text, true), &number))
            return false;
        const int64_t factor = find_factor(units, split_run(&text, false));
        if (!factor)
            return false;
        sum += number * (double)factor;
    } while (text.length);
    if (sum > max)
        return false;
    *amount = (int64_t)(sum + 0.5); /* as a double, 4.1 times 60,000 is just below 246,000 */
    return true;
}

bool units_parse_duration(struct span text, int64_t *duration)
{
    *duration = 0;
    return span_is(text, "0") || parse_amount(text, durations, 100 * 366 * (double)DAY, duration);
}

bool units_parse_size(struct span text, int64_t *bytes)
{
    return (span_to_integer(text, bytes) && *bytes >= 0) ||
           parse_amount(text, sizes, 0x1p60, bytes);
}
