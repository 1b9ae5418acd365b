/* Sends datagrams to a server on 127.0.0.1 at a fixed rate, and counts those that come of it.
 *
 *     udp_load idle|relay|turn PORT SECONDS RATE BYTES PEERS
 *
 * `idle` opens a session for each peer and sends keep-alives. `relay` sends BYTES from each even
 * peer to the next, through Muster, and `turn` does the same through a TURN server. PEERS is a file
 * of the secret key that all peers share, the server's key, and each peer's handle and ticket.
 *
 * It prints "ready" before the load, and then how many datagrams it has sent and received. */
#include "base/big_endian.h"
#include "base/os/file.h"
#include "base/os/system.h"
#include "formats/links/hello.h"

#include <arpa/inet.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SOCKETS = 128,
    RECORD_BYTES = 8 + TICKET_BYTES,
    TURN_CHANNEL = 0x4000,
    STUN_COOKIE = 0x2112a442,
};

struct peer {
    int socket;
    uint64_t handle;
    uint32_t index;
    uint64_t pass;
    struct cipher cipher;
};

struct load {
    enum {
        IDLE,
        RELAY,
        TURN
    } kind;
    int sockets[SOCKETS];
    struct peer *peers;
    size_t count;
    size_t bytes;
};

static int open_socket(uint16_t port)
{
    const struct sockaddr_in server = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    const struct timeval patience = {5};
    const int opened = socket(AF_INET, SOCK_DGRAM, 0);
    if (connect(opened, (const struct sockaddr *)&server, sizeof server) != 0 ||
        setsockopt(opened, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0)
        err(1, "socket");
    return opened;
}

static struct span receive(int socket, uint8_t bytes[static MAX_DATAGRAM_BYTES])
{
    const ssize_t length = recv(socket, bytes, MAX_DATAGRAM_BYTES, 0);
    if (length < 0)
        err(1, "no answer");
    return span_of_bytes(bytes, (size_t)length);
}

static void send_message(struct peer *peer, const struct packet *message)
{
    uint8_t bytes[MAX_DATAGRAM_BYTES];
    const struct span datagram = cipher_encrypt(
        &peer->cipher, message->kind == PACKET_RELAY ? PACKET_FORWARD : PACKET_SESSION_DATA,
        peer->index, message, bytes);
    send(peer->socket, datagram.data, datagram.length, 0);
}

/* Sends a message, and returns the fixed fields of the answer of that kind. */
static struct packet ask(struct peer *peer, const struct packet *message, enum packet_kind wanted)
{
    uint8_t bytes[MAX_DATAGRAM_BYTES];
    uint8_t plain[MAX_DATAGRAM_BYTES];
    uint64_t window[2] = {0};
    struct packet datagram;
    struct packet answer;
    send_message(peer, message);
    while (!packet_read(receive(peer->socket, bytes), &datagram) ||
           cipher_decrypt(&peer->cipher, REPLAY_WINDOW(window), &datagram, plain, &answer) ||
           answer.kind != wanted)
        continue;
    answer.rest = (struct span){0};
    return answer;
}

static void open_session(struct peer *peer, struct noise_handshake handshake, const uint8_t *record)
{
    uint8_t bytes[MAX_DATAGRAM_BYTES];
    struct session_ticket ticket;
    struct packet welcome;
    peer->handle = big_endian_get(record, 8);
    memcpy(ticket.bytes, record + 8, TICKET_BYTES);
    hello_write(&handshake, peer->handle, (uint64_t)system_steady_time(), &ticket, bytes);
    send(peer->socket, bytes, HELLO_BYTES, 0);
    while (!packet_read(receive(peer->socket, bytes), &welcome) || welcome.kind != PACKET_WELCOME)
        continue;
    if (!hello_read_welcome(&handshake, &welcome, &peer->cipher.keys, &peer->index))
        errx(1, "a WELCOME is invalid");
    /* Asking for a stranger keeps the server from batching these as keep-alives. */
    ask(peer, &(struct packet){PACKET_CONNECT}, PACKET_REFUSAL);
}

static void open_sessions(struct load *load, struct span file)
{
    const struct key_pair own = key_pair_of(span_bytes(file));
    struct noise_handshake handshake = {&own};
    memcpy(handshake.remote.bytes, file.data + NOISE_KEY_BYTES, PUBLIC_KEY_BYTES);
    const uint8_t *records = span_bytes(file) + NOISE_KEY_BYTES + PUBLIC_KEY_BYTES;
    for (size_t i = 0; i < load->count; i++)
        open_session(&load->peers[i], handshake, records + i * RECORD_BYTES);
    for (size_t i = 0; load->kind == RELAY && i < load->count; i += 2) {
        const struct packet connect = {PACKET_CONNECT, .handle = load->peers[i + 1].handle};
        load->peers[i].pass = ask(&load->peers[i], &connect, PACKET_INTRODUCTION).pass;
    }
}

/* Sends a request of RFC 8656, which must succeed. */
static void ask_turn(int socket, uint16_t method, const uint8_t *attributes, size_t length)
{
    uint8_t bytes[MAX_DATAGRAM_BYTES] = {0};
    uint8_t *next = big_endian_put(big_endian_put(bytes, 2, method), 2, length);
    next = big_endian_put(big_endian_put(next, 4, STUN_COOKIE), 4, method);
    next = big_endian_put(next, 8, (uint64_t)system_steady_time());
    memcpy(next, attributes, length);
    send(socket, bytes, (size_t)(next - bytes) + length, 0);
    if (big_endian_get(span_bytes(receive(socket, bytes)), 2) != (method | 0x100U))
        errx(1, "the TURN server has refused method %u", method);
}

/* Binds a channel from one socket to another, which from then on hears any sender. */
static void open_channel(int from, int *to)
{
    struct sockaddr_in peer = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    *to = socket(AF_INET, SOCK_DGRAM, 0);
    if (bind(*to, (struct sockaddr *)&peer, sizeof peer) != 0 ||
        getsockname(*to, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) != 0)
        err(1, "bind");
    const uint8_t over_udp[] = {0, 0x19, 0, 4, IPPROTO_UDP, 0, 0, 0};
    ask_turn(from, 3, over_udp, sizeof over_udp);
    uint8_t channel_and_peer[20] = {0, 0x0c, 0, 4, TURN_CHANNEL >> 8, 0, 0, 0, 0, 0x12, 0, 8, 0, 1};
    big_endian_put(channel_and_peer + 14, 2, ntohs(peer.sin_port) ^ (unsigned)STUN_COOKIE >> 16);
    big_endian_put(channel_and_peer + 16, 4, INADDR_LOOPBACK ^ (unsigned)STUN_COOKIE);
    ask_turn(from, 9, channel_and_peer, sizeof channel_and_peer);
}

static void send_next(struct load *load, size_t turn)
{
    uint8_t payload[MAX_DATAGRAM_BYTES] = {PACKET_LINK_DATA};
    struct peer *peer = &load->peers[(load->kind == IDLE ? turn : 2 * turn) % load->count];
    if (load->kind == IDLE) {
        send_message(peer, &(struct packet){PACKET_PING, .number = 1});
    } else if (load->kind == RELAY) {
        send_message(peer,
                     &(struct packet){PACKET_RELAY, .handle = peer[1].handle, .pass = peer->pass,
                                      .rest = span_of_bytes(payload, load->bytes)});
    } else {
        big_endian_put(big_endian_put(payload, 2, TURN_CHANNEL), 2, load->bytes);
        send(peer->socket, payload, 4 + load->bytes, 0);
    }
}

static int64_t count_arrivals(const struct load *load)
{
    int64_t count = 0;
    uint8_t bytes[MAX_DATAGRAM_BYTES];
    for (size_t i = 0; i < SOCKETS; i++)
        for (ssize_t length;
             (length = recv(load->sockets[i], bytes, sizeof bytes, MSG_DONTWAIT)) > 0;)
            count += (size_t)length >= load->bytes;
    return count;
}

static void run(struct load *load, int64_t seconds, int64_t rate)
{
    count_arrivals(load);
    puts("ready");
    fflush(stdout);
    int64_t sent = 0;
    int64_t received = 0;
    for (const int64_t start = system_steady_time(); sent < seconds * rate; system_sleep(1)) {
        const int64_t due = MIN(system_steady_time() - start, seconds * 1000) * rate / 1000;
        while (sent < due)
            send_next(load, (size_t)sent++);
        received += count_arrivals(load);
    }
    system_sleep(100);
    printf("%" PRId64 " %" PRId64 "\n", sent, received + count_arrivals(load));
}

int main(int argc, char **argv)
{
    struct arena arena = {0};
    struct span file;
    if (argc != 7 || file_read(&arena, argv[6], INT32_MAX, &file).code)
        errx(2, "usage: udp_load idle|relay|turn PORT SECONDS RATE BYTES PEERS");
    struct load load = {strcmp(argv[1], "idle") == 0    ? IDLE
                        : strcmp(argv[1], "relay") == 0 ? RELAY
                                                        : TURN,
                        .count = (file.length - NOISE_KEY_BYTES - PUBLIC_KEY_BYTES) / RECORD_BYTES,
                        .bytes = MIN(strtoul(argv[5], NULL, 10), MAX_LINK_DATAGRAM_BYTES)};
    for (size_t i = 0; i < SOCKETS; i++)
        load.sockets[i] = open_socket((uint16_t)strtoul(argv[2], NULL, 10));
    load.peers = arena_alloc(&arena, load.count, sizeof *load.peers);
    for (size_t i = 0; i < load.count; i++)
        load.peers[i].socket = load.sockets[i % SOCKETS];
    for (size_t i = 0; load.kind == TURN && i < SOCKETS; i += 2)
        open_channel(load.sockets[i], &load.sockets[i + 1]);
    if (load.kind != TURN)
        open_sessions(&load, file);
    run(&load, strtol(argv[3], NULL, 10), strtol(argv[4], NULL, 10));
    arena_free(&arena);
    return 0;
}
