#include "formats/links/cipher.h"

#include <assert.h>

struct span cipher_encrypt(struct cipher *cipher, enum packet_kind kind, uint32_t index,
                           const struct packet *message, uint8_t out[static MAX_DATAGRAM_BYTES])
{
    const struct packet head = {kind, .index = index, .number = cipher->sent++};
    struct packet secret = *message;
    size_t clear = packet_write_head(&head, out);
    if (kind == PACKET_FORWARD) {
        memcpy(out + clear, message->rest.data, message->rest.length);
        clear += message->rest.length;
        secret.rest = (struct span){0};
    }
    const struct span plain = packet_write(&secret, out + clear);
    assert(clear + plain.length + NOISE_TAG_BYTES <= MAX_DATAGRAM_BYTES);
    noise_encrypt(cipher->keys.send, head.number, span_of_bytes(out, clear), plain, out + clear);
    return span_of_bytes(out, clear + plain.length + NOISE_TAG_BYTES);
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
    const struct span rest = datagram->rest;
    const bool is_forward = datagram->kind == PACKET_FORWARD;
    const size_t clear =
        is_forward ? rest.length - MIN(rest.length, RELAY_HEAD_BYTES + NOISE_TAG_BYTES) : 0;
    const struct span associated = {rest.data - CIPHER_HEAD_BYTES, CIPHER_HEAD_BYTES + clear};
    const struct span sealed = {rest.data + clear, rest.length - clear};
    if (!noise_decrypt(cipher->keys.receive, datagram->number, associated, sealed, plain))
        return CIPHER_FORGED;
    if (!is_first_use(cipher, window, datagram->number))
        return CIPHER_REPLAYED;
    if (!packet_read(span_of_bytes(plain, sealed.length - NOISE_TAG_BYTES), message))
        return CIPHER_UNREADABLE;
    if (!is_forward)
        return CIPHER_OK;
    message->rest = (struct span){rest.data, clear};
    return message->kind == PACKET_RELAY && clear && span_bytes(rest)[0] == PACKET_LINK_DATA
               ? CIPHER_OK
               : CIPHER_UNREADABLE;
}
