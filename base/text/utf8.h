/* UTF-8, and the other forms in which editors and Windows programs save text. */
#pragma once

#include "base/text/span.h"

#define UTF8_REPLACEMENT "\xef\xbf\xbd"

/* Reads the character at the start of a span that is not empty, and gives its length in bytes.
 * Gives 0 for bytes that are not UTF-8. */
size_t utf8_next(struct span text, uint32_t *character);

/* How many bytes at the start are valid: all of them, in a valid text. */
size_t utf8_valid_length(struct span text);

bool utf8_is_control(uint32_t character);

/* Drops a byte order mark, and turns UTF-16 into UTF-8 in the arena. Anything else comes back as
 * it is, unchecked. Broken UTF-16 comes back as broken UTF-8. */
struct span utf8_from_saved(struct arena *arena, struct span bytes);
