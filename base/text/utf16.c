/* Converts UTF-16, which Notepad and PowerShell write, to UTF-8. Players' systems may have no
 * iconv. */
#include "base/text/utf8.h"

/* Removes and returns the first 16-bit unit, or returns -1 if there is no whole one. */
static int32_t take_unit(struct span *bytes, enum utf16_order order)
{
    if (bytes->length < 2)
        return -1;
    const uint8_t *pair = (const uint8_t *)bytes->data;
    *bytes = (struct span){bytes->data + 2, bytes->length - 2};
    return order == UTF16_BIG_ENDIAN ? pair[0] << 8 | pair[1] : pair[1] << 8 | pair[0];
}

/* Removes and returns the first character, or returns -1 if it is invalid. */
static int32_t take_character(struct span *bytes, enum utf16_order order)
{
    const int32_t high = take_unit(bytes, order);
    if (high < 0xd800 || high > 0xdfff)
        return high;
    const int32_t low = take_unit(bytes, order);
    if (high > 0xdbff || low < 0xdc00 || low > 0xdfff)
        return -1;
    return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
}

static char *put_character(char *end, int32_t character)
{
    static const uint8_t leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    int continuations = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    *end++ = (char)(leads[continuations] | character >> 6 * continuations);
    while (continuations--)
        *end++ = (char)(0x80 | (character >> 6 * continuations & 0x3f));
    return end;
}

struct span utf8_from_utf16(struct arena *arena, struct span bytes, enum utf16_order order)
{
    /* Two bytes of UTF-16 become at most three of UTF-8. */
    char *const text = arena_alloc(arena, bytes.length / 2 * 3 + sizeof "\xff", 1);
    char *end = text;
    while (bytes.length) {
        const int32_t character = take_character(&bytes, order);
        if (character < 0) {
            *end++ = (char)0xff;
            break;
        }
        end = put_character(end, character);
    }
    return (struct span){text, (size_t)(end - text)};
}

struct span utf8_from_saved(struct arena *arena, struct span bytes)
{
    if (span_skip(&bytes, "\xff\xfe"))
        return utf8_from_utf16(arena, bytes, UTF16_LITTLE_ENDIAN);
    if (span_skip(&bytes, "\xfe\xff"))
        return utf8_from_utf16(arena, bytes, UTF16_BIG_ENDIAN);
    span_skip(&bytes, UTF8_BYTE_ORDER_MARK);
    return bytes;
}
