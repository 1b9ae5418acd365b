#include "formats/noise/noise.h"

#include <sodium.h>

#define PROTOCOL_NAME "Noise_IK_25519_ChaChaPoly_SHA256"
#define NOTHING span_of("")

struct key_pair key_pair_of(const uint8_t secret[static NOISE_KEY_BYTES])
{
    struct key_pair pair;
    memcpy(pair.secret, secret, sizeof pair.secret);
    crypto_scalarmult_base(pair.public_key.bytes, secret);
    return pair;
}

struct key_pair key_pair_random(void)
{
    uint8_t secret[NOISE_KEY_BYTES];
    randombytes_buf(secret, sizeof secret);
    return key_pair_of(secret);
}

struct nonce {
    uint8_t bytes[crypto_aead_chacha20poly1305_ietf_NPUBBYTES];
};

static struct nonce nonce_of(uint64_t counter)
{
    struct nonce nonce = {{0}};
    for (size_t i = 0; i < sizeof counter; i++)
        nonce.bytes[4 + i] = (uint8_t)(counter >> 8 * i);
    return nonce;
}

void noise_encrypt(const uint8_t key[static NOISE_KEY_BYTES], uint64_t counter,
                   struct span associated, struct span plain, uint8_t *out)
{
    const struct nonce nonce = nonce_of(counter);
    crypto_aead_chacha20poly1305_ietf_encrypt(out, NULL, span_bytes(plain), plain.length,
                                              span_bytes(associated), associated.length, NULL,
                                              nonce.bytes, key);
}

bool noise_decrypt(const uint8_t key[static NOISE_KEY_BYTES], uint64_t counter,
                   struct span associated, struct span encrypted, uint8_t *out)
{
    const struct nonce nonce = nonce_of(counter);
    return crypto_aead_chacha20poly1305_ietf_decrypt(out, NULL, NULL, span_bytes(encrypted),
                                                     encrypted.length, span_bytes(associated),
                                                     associated.length, nonce.bytes, key) == 0;
}

static struct span bytes_of_key(const uint8_t key[static NOISE_KEY_BYTES])
{
    return span_of_bytes(key, NOISE_KEY_BYTES);
}

static void mix_hash(struct noise_handshake *handshake, struct span data)
{
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    crypto_hash_sha256_update(&state, handshake->hash, sizeof handshake->hash);
    crypto_hash_sha256_update(&state, span_bytes(data), data.length);
    crypto_hash_sha256_final(&state, handshake->hash);
}

/* HKDF with two outputs. `first` may be the chaining key. */
static void derive(const struct noise_handshake *handshake, struct span input, uint8_t *first,
                   uint8_t *second)
{
    uint8_t key[NOISE_KEY_BYTES];
    uint8_t block[NOISE_KEY_BYTES + 1] = {1};
    crypto_auth_hmacsha256(key, span_bytes(input), input.length, handshake->chaining_key);
    crypto_auth_hmacsha256(first, block, 1, key);
    memcpy(block, first, NOISE_KEY_BYTES);
    block[NOISE_KEY_BYTES] = 2;
    crypto_auth_hmacsha256(second, block, sizeof block, key);
    sodium_memzero(key, sizeof key);
    sodium_memzero(block, sizeof block);
}

/* Mixes in a Diffie-Hellman result, and gives the key for the next encrypted part. In this pattern
 * no key encrypts twice, so the counter is always 0. */
static bool mix_key(struct noise_handshake *handshake, const struct key_pair *own,
                    const struct public_key *remote, uint8_t key[static NOISE_KEY_BYTES])
{
    uint8_t shared[NOISE_KEY_BYTES];
    if (crypto_scalarmult(shared, own->secret, remote->bytes) != 0)
        return false;
    derive(handshake, bytes_of_key(shared), handshake->chaining_key, key);
    sodium_memzero(shared, sizeof shared);
    return true;
}

static bool write_part(struct noise_handshake *handshake, const struct key_pair *own,
                       const struct public_key *remote, struct span plain, uint8_t *out)
{
    uint8_t key[NOISE_KEY_BYTES];
    if (!mix_key(handshake, own, remote, key))
        return false;
    noise_encrypt(key, 0, bytes_of_key(handshake->hash), plain, out);
    mix_hash(handshake, span_of_bytes(out, plain.length + NOISE_TAG_BYTES));
    return true;
}

static bool read_part(struct noise_handshake *handshake, const struct key_pair *own,
                      const struct public_key *remote, const char *part, uint8_t *out,
                      size_t plain_length)
{
    const struct span encrypted = {part, plain_length + NOISE_TAG_BYTES};
    uint8_t key[NOISE_KEY_BYTES];
    if (!mix_key(handshake, own, remote, key) ||
        !noise_decrypt(key, 0, bytes_of_key(handshake->hash), encrypted, out))
        return false;
    mix_hash(handshake, encrypted);
    return true;
}

static void start(struct noise_handshake *handshake, struct span prologue,
                  const struct public_key *responder)
{
    /* The name has exactly the length of a hash. */
    memcpy(handshake->hash, PROTOCOL_NAME, sizeof handshake->hash);
    memcpy(handshake->chaining_key, handshake->hash, sizeof handshake->chaining_key);
    mix_hash(handshake, prologue);
    mix_hash(handshake, bytes_of_key(responder->bytes));
}

static void write_ephemeral(struct noise_handshake *handshake, const struct key_pair *ephemeral,
                            uint8_t *out)
{
    handshake->ephemeral = *ephemeral;
    memcpy(out, ephemeral->public_key.bytes, PUBLIC_KEY_BYTES);
    mix_hash(handshake, bytes_of_key(out));
}

static void read_ephemeral(struct noise_handshake *handshake, struct span message)
{
    memcpy(handshake->remote_ephemeral.bytes, message.data, PUBLIC_KEY_BYTES);
    mix_hash(handshake, bytes_of_key(handshake->remote_ephemeral.bytes));
}

/* Derives both keys, and forgets what could derive them again. */
static void split(struct noise_handshake *handshake, uint8_t *to_responder, uint8_t *to_initiator)
{
    derive(handshake, NOTHING, to_responder, to_initiator);
    sodium_memzero(handshake->chaining_key, sizeof handshake->chaining_key);
    sodium_memzero(handshake->ephemeral.secret, sizeof handshake->ephemeral.secret);
}

bool noise_write_first(struct noise_handshake *handshake, const struct key_pair *ephemeral,
                       struct span prologue, struct span payload, uint8_t *out)
{
    start(handshake, prologue, &handshake->remote);
    write_ephemeral(handshake, ephemeral, out);
    return write_part(handshake, ephemeral, &handshake->remote,
                      bytes_of_key(handshake->own->public_key.bytes), out + PUBLIC_KEY_BYTES) &&
           write_part(handshake, handshake->own, &handshake->remote, payload,
                      out + NOISE_FIRST_OVERHEAD - NOISE_TAG_BYTES);
}

bool noise_read_first(struct noise_handshake *handshake, struct span prologue, struct span message,
                      uint8_t *out, size_t payload_length)
{
    if (message.length != NOISE_FIRST_OVERHEAD + payload_length)
        return false;
    start(handshake, prologue, &handshake->own->public_key);
    read_ephemeral(handshake, message);
    return read_part(handshake, handshake->own, &handshake->remote_ephemeral,
                     message.data + PUBLIC_KEY_BYTES, handshake->remote.bytes, PUBLIC_KEY_BYTES) &&
           read_part(handshake, handshake->own, &handshake->remote,
                     message.data + NOISE_FIRST_OVERHEAD - NOISE_TAG_BYTES, out, payload_length);
}

bool noise_write_second(struct noise_handshake *handshake, const struct key_pair *ephemeral,
                        struct span payload, uint8_t *out, struct noise_keys *keys)
{
    uint8_t unused[NOISE_KEY_BYTES];
    write_ephemeral(handshake, ephemeral, out);
    if (!mix_key(handshake, ephemeral, &handshake->remote_ephemeral, unused) ||
        !write_part(handshake, ephemeral, &handshake->remote, payload, out + PUBLIC_KEY_BYTES))
        return false;
    split(handshake, keys->receive, keys->send);
    return true;
}

bool noise_read_second(struct noise_handshake *handshake, struct span message, uint8_t *out,
                       size_t payload_length, struct noise_keys *keys)
{
    if (message.length != NOISE_SECOND_OVERHEAD + payload_length)
        return false;
    struct noise_handshake next = *handshake;
    uint8_t unused[NOISE_KEY_BYTES];
    read_ephemeral(&next, message);
    if (!mix_key(&next, &next.ephemeral, &next.remote_ephemeral, unused) ||
        !read_part(&next, next.own, &next.remote_ephemeral, message.data + PUBLIC_KEY_BYTES, out,
                   payload_length))
        return false;
    split(&next, keys->send, keys->receive);
    *handshake = next;
    return true;
}
