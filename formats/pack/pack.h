/* The compact binary encoding of stored records. The pack_ functions append to a buffer, and the
 * unpack_ functions read the fields back in the same order. A number is a varint (LEB128): seven
 * bits to a byte, lowest first, with the top bit set on every byte but the last. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

/* The slow path of pack_number(). Call that instead. */
void pack_long_number(struct buffer *buffer, uint64_t number);

/* Appends a varint. Most numbers take one or two bytes, and a branch between those two cases would
 * often be mispredicted, so there is none. */
static inline void pack_number(struct buffer *buffer, uint64_t number)
{
    if (number >> 14) {
        pack_long_number(buffer, number);
        return;
    }
    char *bytes = buffer_reserve(buffer, 2);
    const uint64_t continues = number >= 0x80;
    buffer->length += 1 + continues;
    bytes[0] = (char)(number | continues << 7);
    bytes[1] = (char)(number >> 7);
}

/* Appends eight little-endian bytes. A hash would be longer as a varint. */
void pack_hash(struct buffer *buffer, uint64_t hash);
/* Appends a string with its terminating zero. */
void pack_text(struct buffer *buffer, const char *text);

/* Reading past the end sets `damaged` and returns zeros, so the caller needs to check only once, at
 * the end. */
struct unpacker {
    const uint8_t *next;
    size_t left;
    bool damaged;
};

/* This is inline so that a loop can keep its unpacker in registers. */
__attribute__((always_inline)) static inline uint64_t unpack_number(struct unpacker *from)
{
    const uint8_t *bytes = from->next;
    if (from->left >= 2 && !(bytes[0] & bytes[1] & 0x80)) {
        const uint64_t continues = bytes[0] >> 7;
        from->next += 1 + continues;
        from->left -= 1 + continues;
        return (bytes[0] & 0x7fU) | continues * bytes[1] << 7;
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
/* These two return a pointer into the record, not a copy. The first gives NULL past the end. */
const void *unpack_in_place(struct unpacker *from, size_t length);
const char *unpack_text(struct unpacker *from);
