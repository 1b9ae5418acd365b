#include "formats/pack/pack.h"

#include <endian.h>

void pack_long_number(struct buffer *buffer, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        buffer_add_char(buffer, (char)(number | 0x80));
    buffer_add_char(buffer, (char)number);
}

void pack_hash(struct buffer *buffer, uint64_t hash)
{
    const uint64_t stored = htole64(hash);
    buffer_add(buffer, &stored, sizeof stored);
}

void pack_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text) + 1);
}

static void mark_damaged(struct unpacker *from)
{
    from->damaged = true;
    from->left = 0;
}

void unpack_bytes(struct unpacker *from, void *bytes, size_t length)
{
    if (from->left < length) {
        mark_damaged(from);
        memset(bytes, 0, length);
        return;
    }
    memcpy(bytes, from->next, length);
    from->next += length;
    from->left -= length;
}

uint64_t unpack_hash(struct unpacker *from)
{
    uint64_t stored;
    unpack_bytes(from, &stored, sizeof stored);
    return le64toh(stored);
}

const char *unpack_text(struct unpacker *from)
{
    const uint8_t *end = from->left ? memchr(from->next, 0, from->left) : NULL;
    if (!end) {
        mark_damaged(from);
        return "";
    }
    const char *text = (const char *)from->next;
    from->left -= (size_t)(end + 1 - from->next);
    from->next = end + 1;
    return text;
}

const void *unpack_in_place(struct unpacker *from, size_t length)
{
    const uint8_t *start = from->next;
    *from = length <= from->left
                ? (struct unpacker){start + length, from->left - length, from->damaged}
                : (struct unpacker){start, 0, true};
    return from->damaged ? NULL : start;
}
