#include "base/text/escape.h"

#include "base/text/utf8.h"

/* Writes the character's escaped form and returns true, or leaves it to be copied. */
typedef bool escaper(struct buffer *out, uint32_t character);

static void escape_each(struct buffer *out, struct span text, escaper *escape)
{
    while (text.length) {
        uint32_t character;
        const size_t length = utf8_next(text, &character);
        if (!length)
            buffer_add_text(out, UTF8_REPLACEMENT);
        else if (!escape(out, character))
            buffer_add(out, text.data, length);
        text.data += MAX(length, 1);
        text.length -= MAX(length, 1);
    }
}

static bool json_character(struct buffer *out, uint32_t character)
{
    if (character == '"' || character == '\\')
        buffer_format(out, "\\%c", (char)character);
    else if (character == '\n')
        buffer_add_text(out, "\\n");
    else if (character < 0x20)
        buffer_format(out, "\\u%04x", character);
    else
        return false;
    return true;
}

void escape_json(struct buffer *out, struct span text)
{
    escape_each(out, text, json_character);
}

static bool markup_character(struct buffer *out, uint32_t character)
{
    static const char *const entities[] = {
        ['&'] = "&amp;",  ['<'] = "&lt;",   ['>'] = "&gt;",
        ['"'] = "&quot;", ['\''] = "&#39;", ['\r'] = "&#13;",
    };
    if (character < COUNT_OF(entities) && entities[character])
        buffer_add_text(out, entities[character]);
    else if ((character < 0x20 && character != '\n' && character != '\t') || character == 0xfffe ||
             character == 0xffff)
        buffer_add_text(out, UTF8_REPLACEMENT);
    else
        return false;
    return true;
}

void escape_markup(struct buffer *out, struct span text)
{
    escape_each(out, text, markup_character);
}

static bool csv_character(struct buffer *out, uint32_t character)
{
    if (character == '"')
        buffer_add_text(out, "\"\"");
    return character == '"';
}

void escape_csv(struct buffer *out, struct span text)
{
    bool quoted = false;
    for (size_t i = 0; i < text.length; i++)
        quoted |= strchr(",;\"\r\n\t", text.data[i]) != NULL;
    if (quoted)
        buffer_add_char(out, '"');
    if (text.length && strchr("=+-@\t\r", text.data[0]))
        buffer_add_char(out, '\'');
    escape_each(out, text, csv_character);
    if (quoted)
        buffer_add_char(out, '"');
}

void escape_url(struct buffer *out, struct span text)
{
    for (size_t i = 0; i < text.length; i++) {
        const char byte = text.data[i];
        if ((byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
            (byte >= '0' && byte <= '9') || (byte && strchr("-._~", byte)))
            buffer_add_char(out, byte);
        else
            buffer_format(out, "%%%02X", (uint8_t)byte);
    }
}

static bool line_character(struct buffer *out, uint32_t character)
{
    if (utf8_is_control(character))
        buffer_format(out, "\\x%02x", character);
    return utf8_is_control(character);
}

void escape_line(struct buffer *out, struct span text)
{
    escape_each(out, text, line_character);
}

struct span unescape_url(struct arena *arena, struct span text)
{
    char *plain = arena_alloc(arena, text.length + 1, 1);
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        const bool escaped = text.data[i] == '%' && i + 2 < text.length;
        const int high = escaped ? text_hex_digit(text.data[i + 1]) : -1;
        const int low = escaped ? text_hex_digit(text.data[i + 2]) : -1;
        if (high >= 0 && low >= 0) {
            plain[length++] = (char)(high << 4 | low);
            i += 2;
        } else {
            plain[length++] = text.data[i];
        }
    }
    return (struct span){plain, length};
}
