/* Converts UTF-16, which Notepad and PowerShell write, to UTF-8. */
#include "base/text/utf8.h"

#include <iconv.h>

struct span utf8_from_utf16(struct arena *arena, struct span bytes, enum utf16_order order)
{
    /* Two bytes of UTF-16 become at most three of UTF-8. */
    size_t capacity = bytes.length / 2 * 3;
    char *const text = arena_alloc(arena, capacity + sizeof "\xff", 1);
    char *end = text;
    char *input = arena_copy(arena, bytes.data, bytes.length); /* iconv() takes no const input */
    size_t unread = bytes.length;

    iconv_t converter = iconv_open("UTF-8", order == UTF16_BIG_ENDIAN ? "UTF-16BE" : "UTF-16LE");
    if ((intptr_t)converter != -1) {
        iconv(converter, &input, &unread, &end, &capacity);
        iconv_close(converter);
    }
    if (unread)
        *end++ = (char)0xff;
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
