/* The X25519 public key of a peer or of the server. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    PUBLIC_KEY_BYTES = 32,
    PUBLIC_KEY_TEXT_SIZE = 45, /* in base64, with a terminating zero */
};

struct public_key {
    uint8_t bytes[PUBLIC_KEY_BYTES];
};

static inline bool public_key_equal(const struct public_key *a, const struct public_key *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}
