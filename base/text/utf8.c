#include "base/text/utf8.h"

#include <assert.h>

static bool is_surrogate(uint32_t character)
{
    return character >= 0xd800 && character <= 0xdfff;
}

size_t utf8_next(struct span text, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    assert(text.length > 0);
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
