#include "base/types/uuid.h"

static bool hyphen_before(size_t byte)
{
    return byte == 4 || byte == 6 || byte == 8 || byte == 10;
}

bool uuid_parse(struct span text, struct uuid *uuid)
{
    if (text.length >= 2 && text.data[text.length - 1] == '}' && span_skip(&text, "{"))
        text.length--;
    else
        span_skip(&text, "urn:uuid:");
    const bool hyphens = text.length == UUID_TEXT_SIZE - 1;
    if (!hyphens && text.length != 2 * sizeof uuid->bytes)
        return false;

    const char *next = text.data;
    for (size_t i = 0; i < sizeof uuid->bytes; i++) {
        if (hyphens && hyphen_before(i) && *next++ != '-')
            return false;
        const int high = text_hex_digit(*next++);
        const int low = text_hex_digit(*next++);
        if (high < 0 || low < 0)
            return false;
        uuid->bytes[i] = (uint8_t)(high << 4 | low);
    }
    return true;
}

char *uuid_format(const struct uuid *uuid, char text[UUID_TEXT_SIZE])
{
    static const char digits[] = "0123456789abcdef";
    char *next = text;
    for (size_t i = 0; i < sizeof uuid->bytes; i++) {
        if (hyphen_before(i))
            *next++ = '-';
        *next++ = digits[uuid->bytes[i] >> 4];
        *next++ = digits[uuid->bytes[i] & 15];
    }
    *next = '\0';
    return text;
}
