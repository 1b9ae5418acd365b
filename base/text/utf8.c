#include "base/text/utf8.h"

static bool is_surrogate(uint32_t character)
{
    return character >= 0xd800 && character <= 0xdfff;
}

size_t utf8_next(struct span text, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text.data;
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    const size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > text.length)
        return 0;
    *character &= 0xffU >> (length + 1);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *character = *character << 6 | (bytes[i] & 0x3fU);
    }
    const bool valid =
        *character >= smallest[length] && *character <= 0x10ffff && !is_surrogate(*character);
    return valid ? length : 0;
}

size_t utf8_valid_length(struct span text)
{
    size_t valid = 0;
    for (size_t step = 1; step && valid < text.length; valid += step) {
        uint32_t character;
        step = utf8_next((struct span){text.data + valid, text.length - valid}, &character);
    }
    return valid;
}

bool utf8_is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0);
}

static size_t put_character(char *out, uint32_t character)
{
    if (character < 0x80) {
        out[0] = (char)character;
        return 1;
    }
    const size_t length = character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, character >>= 6)
        out[i] = (char)(0x80 | (character & 0x3f));
    out[0] = (char)(0xf00U >> length | character);
    return length;
}

static uint32_t unit_at(const char *bytes, bool big_endian)
{
    return (uint32_t)(uint8_t)bytes[!big_endian] << 8 | (uint8_t)bytes[big_endian];
}

static struct span from_utf16(struct arena *arena, struct span bytes, bool big_endian)
{
    char *text = arena_alloc(arena, bytes.length / 2 + 1, 3);
    size_t length = 0;
    for (size_t i = 0; i + 1 < bytes.length; i += 2) {
        uint32_t character = unit_at(bytes.data + i, big_endian);
        const uint32_t next = i + 3 < bytes.length ? unit_at(bytes.data + i + 2, big_endian) : 0;
        if ((character & 0xfc00) == 0xd800 && (next & 0xfc00) == 0xdc00) {
            character = 0x10000 + ((character & 0x3ff) << 10 | (next & 0x3ff));
            i += 2;
        }
        length += put_character(text + length, character);
    }
    if (bytes.length % 2)
        text[length++] = (char)0xff;
    return (struct span){text, length};
}

struct span utf8_from_saved(struct arena *arena, struct span bytes)
{
    if (span_skip(&bytes, "\xff\xfe"))
        return from_utf16(arena, bytes, false);
    if (span_skip(&bytes, "\xfe\xff"))
        return from_utf16(arena, bytes, true);
    /* Without a mark: all our formats start with ASCII, which in UTF-16 has one zero byte. */
    if (bytes.length >= 4 && !bytes.data[0] != !bytes.data[1] && !bytes.data[0] == !bytes.data[2])
        return from_utf16(arena, bytes, !bytes.data[0]);
    span_skip(&bytes, "\xef\xbb\xbf");
    return bytes;
}
