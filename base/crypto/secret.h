/* A keyed hash (SipHash), for peers' handles and for table keys that are made from users' input.
 * Without the key, nobody can predict a hash or make two collide, so a hash can be stored in place
 * of its input. Any thread may call these functions. */
#pragma once

#include "base/text/span.h"
#include "base/types/uuid.h"

struct secret {
    uint8_t bytes[16];
};

uint64_t secret_hash(const struct secret *secret, const void *bytes, size_t length);
uint64_t secret_hash_text(const struct secret *secret, const char *text);

/* Returns a peer's handle: the public name that stands for its secret id. */
uint64_t secret_handle(const struct secret *secret, const struct uuid *id);

enum {
    HANDLE_DIGITS = 16, /* hexadecimal */
};

/* Parses a handle of exactly HANDLE_DIGITS digits, in either case. */
bool secret_parse_handle(struct span text, uint64_t *handle);
