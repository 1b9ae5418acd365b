/* Runs both sides of a Noise exchange with given keys, and prints each message that is sent.
 * All is in hexadecimal:
 *
 *     noise_exchange PROLOGUE STATIC EPHEMERAL STATIC EPHEMERAL PAYLOAD...
 *
 * The initiator's keys come first, and the sides take turns. It fails if a side reads another
 * payload than was sent. */
#include "formats/noise/noise.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FIRST_PAYLOAD = 6,
    MAX_BYTES = 1024,
};

static struct span decode(struct arena *arena, const char *hex)
{
    uint8_t *bytes = arena_alloc(arena, MAX_BYTES, 1);
    size_t length;
    if (sodium_hex2bin(bytes, MAX_BYTES / 2, hex, strlen(hex), NULL, &length, NULL) != 0)
        abort();
    return span_of_bytes(bytes, length);
}

static void print(const uint8_t *bytes, size_t length)
{
    char hex[2 * MAX_BYTES + 1];
    puts(sodium_bin2hex(hex, sizeof hex, bytes, length));
}

int main(int count, char **words)
{
    struct arena arena = {0};
    struct key_pair pairs[4];
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        pairs[i] = key_pair_of(span_bytes(decode(&arena, words[2 + i])));
    const struct span prologue = decode(&arena, words[1]);
    struct noise_handshake sides[] = {{&pairs[0], pairs[2].public_key}, {&pairs[2]}};
    struct noise_keys keys[2];
    bool is_right = true;
    for (size_t turn = 0; turn + FIRST_PAYLOAD < (size_t)count && is_right; turn++) {
        const struct span payload = decode(&arena, words[FIRST_PAYLOAD + turn]);
        uint8_t sent[MAX_BYTES];
        uint8_t read[MAX_BYTES];
        const struct span message =
            span_of_bytes(sent, payload.length + (turn == 0   ? NOISE_FIRST_OVERHEAD
                                                  : turn == 1 ? NOISE_SECOND_OVERHEAD
                                                              : NOISE_TAG_BYTES));
        if (turn == 0) {
            is_right = noise_write_first(&sides[0], &pairs[1], prologue, payload, sent) &&
                       noise_read_first(&sides[1], prologue, message, read, payload.length);
        } else if (turn == 1) {
            is_right = noise_write_second(&sides[1], &pairs[3], payload, sent, &keys[1]) &&
                       noise_read_second(&sides[0], message, read, payload.length, &keys[0]);
        } else {
            noise_encrypt(keys[turn % 2].send, turn / 2 - 1, span_of(""), payload, sent);
            is_right =
                noise_decrypt(keys[1 - turn % 2].receive, turn / 2 - 1, span_of(""), message, read);
        }
        is_right = is_right && memcmp(read, payload.data, payload.length) == 0;
        print(sent, message.length);
    }
    arena_free(&arena);
    return !is_right;
}
