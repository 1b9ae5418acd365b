#include "base/types/version.h"

#include <string.h>

/* Returns whether the text is words of letters, digits and hyphens, separated by single dots. */
static bool is_label(struct span text)
{
    for (struct span word; span_split(&text, '.', &word);) {
        if (!word.length)
            return false;
        for (size_t i = 0; i < word.length; i++) {
            const char letter = (char)(word.data[i] | 0x20);
            const bool digit = word.data[i] >= '0' && word.data[i] <= '9';
            if (!digit && word.data[i] != '-' && (letter < 'a' || letter > 'z'))
                return false;
        }
    }
    return true;
}

bool version_parse(struct span text, struct version *version)
{
    *version = (struct version){0};
    struct span rest;
    if (!span_split(&text, '+', &rest) || !is_label(text))
        return false;
    span_skip(&rest, "v");
    do {
        if (version->count == VERSION_PARTS ||
            !span_take_digits(&rest, &version->parts[version->count++]))
            return false;
    } while (span_skip(&rest, "."));
    return !rest.length || (span_skip(&rest, "-") && is_label(rest) &&
                            span_copy(rest, version->prerelease, sizeof version->prerelease));
}

static bool is_number(struct span word, int64_t *number)
{
    return span_take_digits(&word, number) && !word.length;
}

static int compare_words(struct span a, struct span b)
{
    int64_t a_number;
    int64_t b_number;
    const bool a_numeric = is_number(a, &a_number);
    const bool b_numeric = is_number(b, &b_number);
    if (a_numeric != b_numeric)
        return a_numeric ? -1 : 1;
    if (a_numeric && a_number != b_number)
        return ORDER(a_number, b_number);
    const int order = memcmp(a.data, b.data, MIN(a.length, b.length));
    return order ? ORDER(order, 0) : ORDER(a.length, b.length);
}

static int compare_prereleases(const char *a, const char *b)
{
    if (!a[0] || !b[0])
        return ORDER(!a[0], !b[0]);
    struct span a_rest = span_of(a);
    struct span b_rest = span_of(b);
    for (;;) {
        struct span a_word;
        struct span b_word;
        const bool a_has = span_split(&a_rest, '.', &a_word);
        const bool b_has = span_split(&b_rest, '.', &b_word);
        if (!a_has || !b_has)
            return ORDER(a_has, b_has);
        const int order = compare_words(a_word, b_word);
        if (order)
            return order;
    }
}

int version_compare(const struct version *a, const struct version *b)
{
    for (size_t i = 0; i < VERSION_PARTS; i++)
        if (a->parts[i] != b->parts[i])
            return ORDER(a->parts[i], b->parts[i]);
    return compare_prereleases(a->prerelease, b->prerelease);
}

char *version_format(const struct version *version, char text[VERSION_TEXT_SIZE])
{
    char *next = text;
    for (size_t i = 0; i < version->count; i++) {
        if (i)
            *next++ = '.';
        next = text_put_digits(next, (uint64_t)version->parts[i]);
    }
    if (version->prerelease[0])
        *next++ = '-';
    memcpy(next, version->prerelease, strlen(version->prerelease) + 1);
    return text;
}

char *version_key(const struct version *version, char text[VERSION_TEXT_SIZE])
{
    struct version whole = *version;
    whole.count = VERSION_PARTS;
    return version_format(&whole, text);
}

struct version version_line(const struct version *version, size_t parts)
{
    struct version line = {.count = (uint8_t)MIN(parts, VERSION_PARTS)};
    memcpy(line.parts, version->parts, line.count * sizeof line.parts[0]);
    return line;
}
