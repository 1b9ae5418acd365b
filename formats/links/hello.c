#include "formats/links/hello.h"

#include "base/big_endian.h"

#include <sodium.h>

#define PROLOGUE_TEXT "muster session 1"

/* The text, and then the HELLO's kind, handle and number. */
struct prologue {
    uint8_t bytes[sizeof PROLOGUE_TEXT - 1 + 17];
};

static struct prologue prologue_of(const struct packet *hello)
{
    struct prologue prologue = {PROLOGUE_TEXT};
    packet_write_head(hello, prologue.bytes + strlen(PROLOGUE_TEXT));
    return prologue;
}

static void compute_mac(const uint8_t *hello, const struct session_ticket *ticket,
                        uint8_t mac[static HELLO_MAC_BYTES])
{
    uint8_t whole[crypto_auth_hmacsha256_BYTES];
    crypto_auth_hmacsha256(whole, hello, HELLO_BYTES - HELLO_MAC_BYTES, ticket->bytes);
    memcpy(mac, whole, HELLO_MAC_BYTES);
}

bool hello_write(struct noise_handshake *handshake, uint64_t handle, uint64_t number,
                 const struct session_ticket *ticket, uint8_t out[static HELLO_BYTES])
{
    const struct packet hello = {PACKET_HELLO, .handle = handle, .number = number};
    const struct prologue prologue = prologue_of(&hello);
    const struct key_pair ephemeral = key_pair_random();
    if (!noise_write_first(handshake, &ephemeral, span_of_bytes(&prologue, sizeof prologue),
                           span_of(""), out + packet_write_head(&hello, out)))
        return false;
    compute_mac(out, ticket, out + HELLO_BYTES - HELLO_MAC_BYTES);
    return true;
}

bool hello_read_welcome(struct noise_handshake *handshake, const struct packet *welcome,
                        struct noise_keys *keys, uint32_t *index)
{
    uint8_t payload[4];
    if (!noise_read_second(handshake, welcome->rest, payload, sizeof payload, keys))
        return false;
    *index = (uint32_t)big_endian_get(payload, sizeof payload);
    return true;
}

bool hello_has_ticket(struct span datagram, const struct session_ticket *ticket)
{
    if (datagram.length != HELLO_BYTES)
        return false;
    uint8_t mac[HELLO_MAC_BYTES];
    compute_mac(span_bytes(datagram), ticket, mac);
    return crypto_verify_16(mac, span_bytes(datagram) + HELLO_BYTES - HELLO_MAC_BYTES) == 0;
}

bool hello_read(struct noise_handshake *handshake, const struct packet *hello)
{
    const struct prologue prologue = prologue_of(hello);
    const struct span first = {hello->rest.data, hello->rest.length - HELLO_MAC_BYTES};
    return noise_read_first(handshake, span_of_bytes(&prologue, sizeof prologue), first,
                            (uint8_t[1]){0}, 0);
}

bool hello_write_welcome(struct noise_handshake *handshake, const struct packet *hello,
                         uint32_t index, struct noise_keys *keys, uint8_t out[static WELCOME_BYTES])
{
    const struct packet welcome = {PACKET_WELCOME, .number = hello->number};
    const struct key_pair ephemeral = key_pair_random();
    uint8_t payload[4];
    big_endian_put(payload, sizeof payload, index);
    return noise_write_second(handshake, &ephemeral, span_of_bytes(payload, sizeof payload),
                              out + packet_write_head(&welcome, out), keys);
}
