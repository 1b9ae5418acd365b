#include "base/text/match.h"

#include "base/buffer.h"
#include "base/text/utf8.h"

#include <ctype.h>
#include <stdlib.h>
#include <utf8proc.h>

#define FOLDING \
    (UTF8PROC_STABLE | UTF8PROC_COMPAT | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE | \
     UTF8PROC_STRIPMARK | UTF8PROC_LUMP)

/* Lower-case letters that Unicode does not decompose, as they are typed on other keyboards. */
static const struct {
    uint32_t letter;
    const char *plain;
} plain_letters[] = {
    {U'æ', "ae"}, {U'œ', "oe"}, {U'ø', "o"}, {U'đ', "d"}, {U'ð', "d"},
    {U'þ', "th"}, {U'ħ', "h"},  {U'ı', "i"}, {U'ł', "l"}, {U'ŧ', "t"},
};

static const char *plain_letter(uint32_t character)
{
    for (size_t i = 0; i < COUNT_OF(plain_letters); i++)
        if (plain_letters[i].letter == character)
            return plain_letters[i].plain;
    return NULL;
}

/* Runs before decomposition, which would turn an accent typed as an apostrophe into a space. */
static utf8proc_int32_t unify_apostrophe(utf8proc_int32_t character, void *context)
{
    (void)context;
    static const utf8proc_int32_t apostrophes[] = {0x60,  0xb4,  0x2b9,  0x2bb,  0x2bd,  0x2be,
                                                   0x2bf, 0x5f3, 0x201b, 0x2032, 0xa78b, 0xa78c};
    for (size_t i = 0; i < COUNT_OF(apostrophes); i++)
        if (apostrophes[i] == character)
            return '\'';
    return character;
}

static bool needs_unicode(const char *text)
{
    for (; *text; text++)
        if ((unsigned char)*text >= 0x80 || *text == '`')
            return true;
    return false;
}

/* Appends the folded words, with one space between them. Invalid UTF-8 ends the text. */
static void add_folded(struct buffer *out, const char *text)
{
    struct span rest = span_of(text ? text : "");
    utf8proc_uint8_t *mapped = NULL;
    if (needs_unicode(rest.data)) {
        utf8proc_map_custom((const utf8proc_uint8_t *)rest.data,
                            (utf8proc_ssize_t)utf8_valid_length(rest), &mapped, FOLDING,
                            unify_apostrophe, NULL);
        rest = span_of(mapped ? (const char *)mapped : "");
    }
    for (bool after_space = false; rest.length;) {
        uint32_t character;
        const size_t step = utf8_next(rest, &character);
        const bool is_space = character <= ' ';
        if (after_space && !is_space && out->length)
            buffer_add_char(out, ' ');
        after_space = is_space;
        if (step == 1 && !is_space)
            buffer_add_char(out, (char)tolower((int)character));
        else if (step > 1 && plain_letter(character))
            buffer_add_text(out, plain_letter(character));
        else if (step > 1)
            buffer_add(out, rest.data, step);
        rest = (struct span){rest.data + step, rest.length - step};
    }
    free(mapped);
}

/* A text with apostrophes gets a second line without them, so that "obrien" finds "O'Brien". */
static void add_searchable(struct buffer *out, const char *text)
{
    add_folded(out, text);
    if (!strchr(buffer_text(out), '\''))
        return;
    const size_t length = out->length;
    buffer_add_char(out, '\n');
    for (size_t i = 0; i < length; i++)
        if (out->data[i] != '\'')
            buffer_add_char(out, out->data[i]);
}

struct match_query match_parse(struct arena *arena, const char *typed)
{
    struct buffer folded = {0};
    add_folded(&folded, typed);
    struct match_query query = {.phrase = arena_text(arena, buffer_text(&folded))};
    buffer_free(&folded);
    for (struct span rest = span_of(query.phrase), word; span_split(&rest, ' ', &word);)
        if (word.length)
            *ARENA_PUSH(arena, query.words) = arena_copy(arena, word.data, word.length);
    return query;
}

const char *match_fold(struct arena *arena, const char *text)
{
    struct buffer folded = {0};
    add_searchable(&folded, text);
    const char *copy = arena_text(arena, buffer_text(&folded));
    buffer_free(&folded);
    return copy;
}

bool match_starts_word(const char *folded, const char *at)
{
    return at == folded || ((unsigned char)at[-1] < 0x80 && !isalnum((unsigned char)at[-1]));
}

static bool has_word(const struct match_query *query, const char *folded, const char *word)
{
    const char *at = strstr(folded, word);
    if (query->short_words_at_start && strlen(word) < MATCH_SHORT_BYTES)
        while (at && !match_starts_word(folded, at))
            at = strstr(at + 1, word);
    return at != NULL;
}

bool match_folded(const struct match_query *query, const char *folded)
{
    for (size_t i = 0; i < query->words.count; i++)
        if (!has_word(query, folded, query->words.items[i]))
            return query->words.count > 1 && strstr(folded, query->phrase);
    return true;
}

bool match_text(const struct match_query *query, const char *text)
{
    if (!query->words.count)
        return true;
    struct buffer folded = {0};
    add_searchable(&folded, text);
    const bool matches = match_folded(query, buffer_text(&folded));
    buffer_free(&folded);
    return matches;
}
