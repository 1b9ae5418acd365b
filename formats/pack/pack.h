/* The compact binary form of stored records: numbers take seven bits to a byte, lowest first. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

void pack_long_number(struct buffer *buffer, uint64_t number);

/* Most numbers take one byte or two, and a jump on which it is would be mispredicted. */
static inline void pack_number(struct buffer *buffer, uint64_t number)
{
    if (number >> 14) {
        pack_long_number(buffer, number);
        return;
    }
    char *room = buffer_reserve(buffer, 2);
    const uint64_t goes_on = number >= 0x80;
    buffer->length += 1 + goes_on;
    room[0] = (char)(number | goes_on << 7);
    room[1] = (char)(number >> 7);
}

/* Eight bytes, lowest first: for hashes, which would only grow. */
void pack_hash(struct buffer *buffer, uint64_t hash);
/* With its terminating zero. */
void pack_text(struct buffer *buffer, const char *text);

/* Reading past the end sets `damaged` and gives zeros, so that one check at the end is enough. */
struct unpacker {
    const uint8_t *next;
    size_t left;
    bool damaged;
};

/* Inline, so that a loop can keep its unpacker in registers. */
__attribute__((always_inline)) static inline uint64_t unpack_number(struct unpacker *from)
{
    const uint8_t *bytes = from->next;
    if (from->left >= 2 && !(bytes[0] & bytes[1] & 0x80)) {
        const uint64_t goes_on = bytes[0] >> 7;
        from->next += 1 + goes_on;
        from->left -= 1 + goes_on;
        return (bytes[0] & 0x7fU) | goes_on * bytes[1] << 7;
    }
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && from->left; shift += 7) {
        const uint8_t byte = *from->next++;
        from->left--;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    *from = (struct unpacker){from->next, 0, true};
    return 0;
}

uint64_t unpack_hash(struct unpacker *from);
void unpack_bytes(struct unpacker *from, void *bytes, size_t length);
/* Points into the record. */
const char *unpack_text(struct unpacker *from);
