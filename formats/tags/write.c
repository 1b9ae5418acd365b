/* Writes tags, and refuses any that would not read back the same. */
#include "base/text/utf8.h"
#include "formats/tags/tags.h"

#include <math.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"

static bool is_keyword(const char *word)
{
    return word && strspn(word, LETTERS) && !word[strspn(word, LETTERS "0123456789")] &&
           !value_of_word(span_of(word)).kind;
}

static const char *string_error(const char *text)
{
    if (!text || text[utf8_valid_length(span_of(text))])
        return "a string must be UTF-8";
    bool would_close = true; /* the next quote is even-numbered */
    for (const char *quote = text; (quote = strchr(quote, '"')); quote++) {
        if (would_close && (quote[1] == '|' || quote[1] == '}'))
            return "a string cannot have | or } right after a quote that opens a pair";
        would_close = !would_close;
    }
    return would_close ? NULL : "a string cannot hold an odd number of double quotes";
}

static const char *write_value(struct buffer *out, struct value value)
{
    char digits[VALUE_NUMBER_SIZE];
    const char *error = value.kind == VALUE_TEXT ? string_error(value.text) : NULL;
    if (error)
        return error;
    if (!value.kind || (value.kind == VALUE_NUMBER && !isfinite(value.number)))
        return "a value must be a finite number, a boolean or a string";
    if (value.kind == VALUE_BOOLEAN)
        buffer_add_text(out, value.truth ? "|True" : "|False");
    else
        buffer_format(out, value.kind == VALUE_TEXT ? "|\"%s\"" : "|%s",
                      value_format(value, digits));
    return NULL;
}

const char *tag_write(struct buffer *out, const struct tag *tag)
{
    const bool has_type = tag->type && tag->type[0];
    if (!is_keyword(tag->name) || (has_type && !is_keyword(tag->type)))
        return "a tag's name and type must be plain words";
    if (tag->count > TAG_MAX_VALUES)
        return "a tag has at most 256 values";

    const size_t start = out->length;
    buffer_format(out, "{%s%s%s", tag->name, has_type ? "|" : "", has_type ? tag->type : "");
    const char *error = NULL;
    for (size_t i = 0; i < tag->count && !error; i++)
        error = write_value(out, tag->values[i]);
    buffer_add_char(out, '}');
    if (!error && out->length - start > TAG_MAX_BYTES)
        error = "a tag has at most 1 MiB";
    if (error)
        out->length = start;
    return error;
}

struct value tag_id_value(const char *id)
{
    char digits[VALUE_NUMBER_SIZE];
    const struct value number = value_of_word(span_of(id));
    return number.kind == VALUE_INTEGER && strcmp(value_format(number, digits), id) == 0
               ? number
               : (struct value){VALUE_TEXT, .text = id};
}

const char *tag_carriable(struct arena *arena, const char *text)
{
    static const char replacement[] = "”";
    if (!strchr(text, '"') || !string_error(text))
        return text;
    char *copy = arena_alloc(arena, strlen(text) + 1, sizeof replacement - 1);
    for (char *next = copy; *text; text++) {
        const size_t length = *text == '"' ? sizeof replacement - 1 : 1;
        memcpy(next, *text == '"' ? replacement : text, length);
        next += length;
    }
    return copy;
}
