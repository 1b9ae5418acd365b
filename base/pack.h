/* The compact binary form of stored records: numbers take seven bits to a byte, lowest first. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

void pack_number(struct buffer *buffer, uint64_t number);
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

uint64_t unpack_number(struct unpacker *from);
uint64_t unpack_hash(struct unpacker *from);
void unpack_bytes(struct unpacker *from, void *bytes, size_t length);
/* Points into the record. */
const char *unpack_text(struct unpacker *from);
