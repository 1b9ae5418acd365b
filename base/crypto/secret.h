/* The keyed hash (SipHash) behind peers' handles and places. Whoever lacks the key can neither
 * predict a hash nor make two collide, so a hash may stand for what was hashed. */
#pragma once

#include "base/text/span.h"
#include "base/types/uuid.h"

struct secret {
    uint8_t bytes[16];
};

uint64_t secret_hash(const struct secret *secret, const void *bytes, size_t length);
uint64_t secret_hash_text(const struct secret *secret, const char *text);

/* A peer's public name. */
uint64_t secret_handle(const struct secret *secret, const struct uuid *id);

enum {
    HANDLE_DIGITS = 16, /* hexadecimal */
};

bool secret_parse_handle(struct span text, uint64_t *handle);
