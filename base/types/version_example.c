#include "base/types/version_example.h"

#include "base/buffer.h"
#include "base/types/version.h"

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_letter(char byte)
{
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

/* Appends each run of letters and digits as one word of the prerelease. */
static void add_words(struct buffer *prerelease, const char *start, const char *end)
{
    bool in_word = false;
    for (const char *next = start; next < end; next++) {
        const bool is_kept = is_digit(*next) || is_letter(*next);
        if (is_kept && !in_word)
            buffer_add_char(prerelease, prerelease->length ? '.' : '-');
        if (is_kept)
            buffer_add_char(prerelease, *next);
        in_word = is_kept;
    }
}

/* The first numbers become the version's parts. What stands around them becomes its prerelease. */
const char *version_example(struct arena *arena, struct span text)
{
    const char *end = text.data + MIN(text.length, VERSION_TEXT_SIZE);
    const char *first = text.data;
    while (first < end && !is_digit(*first))
        first++;
    struct buffer parts = {0};
    const char *next = first;
    for (size_t count = 1; next < end; next++) {
        const bool separates = (*next == '.' || *next == ',' || *next == '_') && next + 1 < end &&
                               is_digit(next[1]) && count++ < VERSION_PARTS;
        if (!separates && !is_digit(*next))
            break;
        buffer_add(&parts, separates ? "." : next, 1);
    }
    struct buffer prerelease = {0};
    if (!span_is(span_trim((struct span){text.data, (size_t)(first - text.data)}), "v"))
        add_words(&prerelease, text.data, first);
    add_words(&prerelease, next, end);
    const char *example =
        arena_format(arena, "%s%s", buffer_text(&parts), buffer_text(&prerelease));
    buffer_free(&parts);
    buffer_free(&prerelease);
    return version_parse(span_of(example), &(struct version){0}) ? example : "1.4.0";
}
