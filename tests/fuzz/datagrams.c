/* A datagram, as every reader on the UDP port sees it, and as the content of an encrypted one. */
#include "formats/links/hello.h"
#include "formats/stun/stun.h"
#include "tests/fuzz/support/fuzz.h"

static void check_stun(struct span input)
{
    const struct endpoint callers[] = {{address_of_ipv4((uint8_t[]){192, 0, 2, 1}), 1},
                                       {{{0x20, 0x01, 0x0d, 0xb8}}, 1}};
    for (size_t i = 0; i < COUNT_OF(callers); i++) {
        uint8_t reply[STUN_MAX_REPLY_BYTES];
        const size_t length = stun_reply(input, &callers[i], reply);
        EXPECT(length <= STUN_MAX_REPLY_BYTES);
        EXPECT(!length || (input.length >= 20 && memcmp(reply + 4, input.data + 4, 16) == 0));
        /* Two servers must not answer each other without end. */
        EXPECT(!stun_reply(span_of_bytes(reply, length), &callers[i],
                           (uint8_t[STUN_MAX_REPLY_BYTES]){0}));
    }
}

static void check_cipher(const struct packet *packet, struct span input)
{
    struct cipher cipher = {0};
    uint64_t window[2] = {0};
    uint8_t sealed[MAX_DATAGRAM_BYTES];
    uint8_t plain[MAX_DATAGRAM_BYTES];
    struct packet datagram;
    struct packet message;
    if (packet->kind == PACKET_SESSION_DATA || packet->kind == PACKET_FORWARD)
        EXPECT(cipher_decrypt(&cipher, REPLAY_WINDOW(window), packet, plain, &message) ==
               CIPHER_FORGED);
    if (input.length + CIPHER_OVERHEAD > MAX_DATAGRAM_BYTES)
        return;
    cipher.sent = packet->number;
    EXPECT(packet_read(cipher_encrypt(&cipher, PACKET_LINK_DATA, 1, packet, sealed), &datagram));
    EXPECT(cipher_decrypt(&cipher, REPLAY_WINDOW(window), &datagram, plain, &message) == CIPHER_OK);
    EXPECT(memcmp(plain, input.data, input.length) == 0);
    EXPECT(cipher_decrypt(&cipher, REPLAY_WINDOW(window), &datagram, plain, &message) ==
           CIPHER_REPLAYED);
}

static void check_handshake(const struct packet *packet, struct span input)
{
    const struct key_pair own = key_pair_of((uint8_t[NOISE_KEY_BYTES]){1});
    struct noise_handshake handshake = {&own, .ephemeral = own};
    if (packet->kind == PACKET_WELCOME)
        EXPECT(!hello_read_welcome(&handshake, packet, &(struct noise_keys){0}, &(uint32_t){0}));
    else
        EXPECT(!hello_has_ticket(input, &(struct session_ticket){0}) &&
               (input.length != HELLO_BYTES || !hello_read(&handshake, packet)));
}

void fuzz(struct arena *arena, struct span input)
{
    struct packet packet;
    check_stun(input);
    if (input.length > MAX_DATAGRAM_BYTES || !packet_read(input, &packet))
        return;
    EXPECT(fuzz_same(packet_write(&packet, arena_alloc(arena, input.length, 1)), input));
    check_cipher(&packet, input);
    if (packet.kind == PACKET_HELLO || packet.kind == PACKET_WELCOME)
        check_handshake(&packet, input);
}
