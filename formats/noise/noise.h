/* Noise_IK_25519_ChaChaPoly_SHA256 (noiseprotocol.org, revision 34), on libsodium.
 *
 * The initiator knows the responder's public key. It writes the first message, the responder
 * answers with the second, and both then hold a key for each direction:
 *
 *     -> e, es, s, ss
 *     <- e, ee, se
 *
 * The caller supplies the ephemeral keys, so nothing here is random. A function that returns false
 * has met a forged or cut message, or an invalid public key. Any thread may call. */
#pragma once

#include "base/text/span.h"
#include "base/types/public_key.h"

enum {
    NOISE_KEY_BYTES = 32,
    NOISE_TAG_BYTES = 16,
    /* What each handshake message adds to its payload. */
    NOISE_FIRST_OVERHEAD = 2 * PUBLIC_KEY_BYTES + 2 * NOISE_TAG_BYTES,
    NOISE_SECOND_OVERHEAD = PUBLIC_KEY_BYTES + NOISE_TAG_BYTES,
};

struct key_pair {
    uint8_t secret[NOISE_KEY_BYTES];
    struct public_key public_key;
};

struct key_pair key_pair_of(const uint8_t secret[static NOISE_KEY_BYTES]);
struct key_pair key_pair_random(void);

struct noise_handshake {
    const struct key_pair *own; /* the caller sets this, and it must outlast the handshake */
    struct public_key remote;   /* the initiator sets this, and the responder learns it */

    uint8_t hash[NOISE_KEY_BYTES];
    uint8_t chaining_key[NOISE_KEY_BYTES];
    struct key_pair ephemeral;
    struct public_key remote_ephemeral;
};

struct noise_keys {
    uint8_t send[NOISE_KEY_BYTES];
    uint8_t receive[NOISE_KEY_BYTES];
};

/* In all four, `out` must have room for the payload with or without the overhead. A reader requires
 * a payload of exactly `payload_length` bytes. */
bool noise_write_first(struct noise_handshake *handshake, const struct key_pair *ephemeral,
                       struct span prologue, struct span payload, uint8_t *out);
bool noise_read_first(struct noise_handshake *handshake, struct span prologue, struct span message,
                      uint8_t *out, size_t payload_length);
bool noise_write_second(struct noise_handshake *handshake, const struct key_pair *ephemeral,
                        struct span payload, uint8_t *out, struct noise_keys *keys);
/* After a failure the handshake is unchanged, and can still read the real message. */
bool noise_read_second(struct noise_handshake *handshake, struct span message, uint8_t *out,
                       size_t payload_length, struct noise_keys *keys);

/* Writes NOISE_TAG_BYTES more than `plain` has. `out` may be where `plain` is. A key must never be
 * used twice with one counter. */
void noise_encrypt(const uint8_t key[static NOISE_KEY_BYTES], uint64_t counter,
                   struct span associated, struct span plain, uint8_t *out);
bool noise_decrypt(const uint8_t key[static NOISE_KEY_BYTES], uint64_t counter,
                   struct span associated, struct span encrypted, uint8_t *out);
