#include "formats/links/cipher.h"

#include <assert.h>

struct span cipher_encrypt(struct cipher *cipher, enum packet_kind kind, uint32_t index,
                           const struct packet *message, uint8_t out[static MAX_DATAGRAM_BYTES])
{
    const struct packet head = {kind, .index = index, .number = cipher->sent++};
    uint8_t *body = out + packet_write_head(&head, out);
    const struct span plain = packet_write(message, body);
    assert(plain.length + CIPHER_OVERHEAD <= MAX_DATAGRAM_BYTES);
    noise_encrypt(cipher->keys.send, head.number, span_of_bytes(out, CIPHER_HEAD_BYTES), plain,
                  body);
    return span_of_bytes(out, plain.length + CIPHER_OVERHEAD);
}

/* Marks the counter as seen. Returns false if it already was, or is too old to tell. */
static bool is_first_use(struct cipher *cipher, struct replay_window window, uint64_t counter)
{
    const uint64_t word = counter / 64;
    const uint64_t highest_word = cipher->highest_received / 64;
    if (word + window.count <= highest_word)
        return false;
    for (uint64_t i = highest_word + 1; i <= MIN(word, highest_word + window.count); i++)
        window.words[i % window.count] = 0;
    cipher->highest_received = MAX(cipher->highest_received, counter);

    uint64_t *bits = &window.words[word % window.count];
    const uint64_t bit = UINT64_C(1) << counter % 64;
    const bool is_new = !(*bits & bit);
    *bits |= bit;
    return is_new;
}

enum cipher_result cipher_decrypt(struct cipher *cipher, struct replay_window window,
                                  const struct packet *datagram,
                                  uint8_t plain[static MAX_DATAGRAM_BYTES], struct packet *message)
{
    const struct span head = {datagram->rest.data - CIPHER_HEAD_BYTES, CIPHER_HEAD_BYTES};
    if (!noise_decrypt(cipher->keys.receive, datagram->number, head, datagram->rest, plain))
        return CIPHER_FORGED;
    if (!is_first_use(cipher, window, datagram->number))
        return CIPHER_REPLAYED;
    return packet_read(span_of_bytes(plain, datagram->rest.length - NOISE_TAG_BYTES), message)
               ? CIPHER_OK
               : CIPHER_UNREADABLE;
}
