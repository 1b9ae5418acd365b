/* Encrypts the messages of a session or a link into datagrams, and decrypts them.
 *
 * Datagrams get lost and arrive out of order, so each carries its counter, and the receiver keeps a
 * window of the counters that it has seen. One thread at a time may use a cipher. */
#pragma once

#include "formats/links/packet.h"
#include "formats/noise/noise.h"

enum {
    CIPHER_HEAD_BYTES = 13,
    CIPHER_OVERHEAD = CIPHER_HEAD_BYTES + NOISE_TAG_BYTES,
    RELAY_HEAD_BYTES = 17,
    /* The largest datagram that a session can relay. Links keep to it on every path. */
    MAX_LINK_DATAGRAM_BYTES = MAX_DATAGRAM_BYTES - CIPHER_OVERHEAD - RELAY_HEAD_BYTES,
    MAX_LINK_REST_BYTES = MAX_LINK_DATAGRAM_BYTES - CIPHER_OVERHEAD - 1,
};

/* Set `keys`, and zero the rest. */
struct cipher {
    struct noise_keys keys;
    uint64_t sent;
    uint64_t highest_received;
};

/* A ring of bits, one for each counter, which starts zeroed. It accepts a datagram that is up to 64
 * times (`count` - 1) late. */
struct replay_window {
    uint64_t *words;
    size_t count;
};

#define REPLAY_WINDOW(array) ((struct replay_window){(array), COUNT_OF(array)})

/* Returns a datagram of that kind, in `out`, which holds the message. It must fit.
 *
 * A FORWARD holds a RELAY whose rest is a LINK_DATA. That is encrypted already, so it is only
 * authenticated, which spares the server most of its work. */
struct span cipher_encrypt(struct cipher *cipher, enum packet_kind kind, uint32_t index,
                           const struct packet *message, uint8_t out[static MAX_DATAGRAM_BYTES]);

enum cipher_result {
    CIPHER_OK,
    CIPHER_FORGED,
    CIPHER_REPLAYED,
    CIPHER_UNREADABLE, /* it is authentic, but holds no message that this version knows */
};

/* `datagram` is what packet_read() made of at most MAX_DATAGRAM_BYTES. The message's `rest` points
 * into `plain` or the datagram. */
enum cipher_result cipher_decrypt(struct cipher *cipher, struct replay_window window,
                                  const struct packet *datagram,
                                  uint8_t plain[static MAX_DATAGRAM_BYTES], struct packet *message);
