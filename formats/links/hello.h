/* The handshake that opens a session between a peer and the server: a HELLO, and a WELCOME.
 *
 * Reading a Noise handshake is costly, so a HELLO ends in a MAC under the peer's ticket, which the
 * reply to its registration holds. The server checks that first. Any thread may call. */
#pragma once

#include "formats/links/cipher.h"

enum {
    TICKET_BYTES = 32,
    HELLO_MAC_BYTES = 16,
    HELLO_BYTES = 17 + NOISE_FIRST_OVERHEAD + HELLO_MAC_BYTES,
    WELCOME_BYTES = 9 + NOISE_SECOND_OVERHEAD + 4,
};

struct session_ticket {
    uint8_t bytes[TICKET_BYTES];
};

/* The peer's side. Set the handshake's `own` and `remote` first. `number` must be higher than in
 * any earlier HELLO with this key. */
bool hello_write(struct noise_handshake *handshake, uint64_t handle, uint64_t number,
                 const struct session_ticket *ticket, uint8_t out[static HELLO_BYTES]);
bool hello_read_welcome(struct noise_handshake *handshake, const struct packet *welcome,
                        struct noise_keys *keys, uint32_t *index);

/* The server's side, in this order. `hello` is what packet_read() made of the datagram. Set the
 * handshake's `own` first. */
bool hello_has_ticket(struct span datagram, const struct session_ticket *ticket);
bool hello_read(struct noise_handshake *handshake, const struct packet *hello);
bool hello_write_welcome(struct noise_handshake *handshake, const struct packet *hello,
                         uint32_t index, struct noise_keys *keys,
                         uint8_t out[static WELCOME_BYTES]);
