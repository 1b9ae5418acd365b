#include "base/crypto/secret.h"

#include "base/big_endian.h"

#include <sodium.h>
#include <string.h>

uint64_t secret_hash(const struct secret *secret, const void *bytes, size_t length)
{
    uint8_t hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, bytes, length, secret->bytes);
    return __builtin_bswap64(big_endian_get(hash, sizeof hash)); /* SipHash is little-endian */
}

uint64_t secret_hash_text(const struct secret *secret, const char *text)
{
    return secret_hash(secret, text, strlen(text));
}

uint64_t secret_handle(const struct secret *secret, const struct uuid *id)
{
    /* A remote caller can see the handle of any id that it chooses. Handles use a different key, so
     * that this reveals none of the other hashes. */
    struct secret for_handles = *secret;
    for_handles.bytes[0] ^= 1;
    return secret_hash(&for_handles, id->bytes, sizeof id->bytes);
}

bool secret_parse_handle(struct span text, uint64_t *handle)
{
    uint8_t bytes[sizeof *handle] = {0};
    const bool valid =
        text.length == HANDLE_DIGITS &&
        sodium_hex2bin(bytes, sizeof bytes, text.data, text.length, NULL, NULL, NULL) == 0;
    *handle = big_endian_get(bytes, sizeof bytes);
    return valid;
}
