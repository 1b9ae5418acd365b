#include "base/crypto/secret.h"

#include <endian.h>
#include <sodium.h>
#include <string.h>

uint64_t secret_hash(const struct secret *secret, const void *bytes, size_t length)
{
    uint64_t hash;
    crypto_shorthash((unsigned char *)&hash, bytes, length, secret->bytes);
    return le64toh(hash);
}

uint64_t secret_hash_text(const struct secret *secret, const char *text)
{
    return secret_hash(secret, text, strlen(text));
}

uint64_t secret_handle(const struct secret *secret, const struct uuid *id)
{
    /* Callers see the handle of any id that they choose. A key of its own keeps that from telling
     * them any other hash. */
    struct secret for_handles = *secret;
    for_handles.bytes[0] ^= 1;
    return secret_hash(&for_handles, id->bytes, sizeof id->bytes);
}

bool secret_parse_handle(struct span text, uint64_t *handle)
{
    *handle = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text_hex_digit(text.data[i]) < 0)
            return false;
        *handle = *handle << 4 | (uint64_t)text_hex_digit(text.data[i]);
    }
    return text.length == HANDLE_DIGITS;
}
