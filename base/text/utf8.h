/* Decodes and validates UTF-8, and converts UTF-16 to it. */
#pragma once

#include "base/text/span.h"

#define UTF8_BYTE_ORDER_MARK "\xef\xbb\xbf"
#define UTF8_REPLACEMENT "\xef\xbf\xbd"

/* Decodes the first character of a span, which must not be empty. Returns its length in bytes, or 0
 * if the bytes are not valid UTF-8. */
size_t utf8_next(struct span text, uint32_t *character);

/* Returns the length of the valid prefix, which is `text.length` if the whole text is valid. */
size_t utf8_valid_length(struct span text);

bool utf8_is_control(uint32_t character);

enum utf16_order {
    UTF16_LITTLE_ENDIAN,
    UTF16_BIG_ENDIAN,
};

/* Converts UTF-16 to zero-terminated UTF-8 in the arena. If the input is invalid, the result ends
 * at that point with the byte 0xff, so the caller's own check for UTF-8 finds the place. */
struct span utf8_from_utf16(struct arena *arena, struct span bytes, enum utf16_order order);

/* Decodes a file or a body by its byte order mark, and drops the mark. Text with a UTF-16 mark is
 * converted by utf8_from_utf16(). For any other input the result points into `bytes`, and is not
 * validated. */
struct span utf8_from_saved(struct arena *arena, struct span bytes);
