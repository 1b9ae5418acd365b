/* What a contact sends on an open link. The input is a row of steps, each a byte for its kind, a
 * byte of length, and that many bytes. */
#include "base/big_endian.h"
#include "tests/fuzz/support/fuzz.h"
#include "tests/support/node_pair.h"

#include <usrsctp.h>

enum step_kind {
    STEP_FRAME,
    STEP_STREAM_BYTES,
    STEP_LINK_MESSAGE,
    STEP_SCTP_CHUNKS, /* under a right header and checksum */
    STEP_FROM_SERVER, /* a message about the contact */
    STEP_TELEPORT,    /* the game offers a creature */
    STEP_WAIT,
    STEP_KINDS,
};

enum {
    MAX_STEPS = 24,
};

/* Teleports that have no outcome yet. */
static int open_teleports;

static enum muster_answer on_offer(void *user UNUSED, const struct muster_arrival *arrival)
{
    EXPECT(arrival->name[0] && !strchr(arrival->name, '\n'));
    return (enum muster_answer)((uint8_t)arrival->name[0] % 3);
}

static bool on_code(void *user UNUSED, const struct muster_arrival *arrival)
{
    char hash[MUSTER_HASH_SIZE];
    muster_hash(arrival->code, arrival->code_length, hash);
    EXPECT(strcmp(hash, arrival->code_hash) == 0);
    return true;
}

static bool on_arrival(void *user UNUSED, const struct muster_arrival *arrival)
{
    EXPECT(!((const char *)arrival->state)[arrival->state_length]);
    return arrival->state_length % 2;
}

static void on_message(void *user UNUSED, const struct muster_message *message)
{
    EXPECT(!((const char *)message->bytes)[message->length]);
}

static bool on_departure(void *user UNUSED, struct muster_departure *departure UNUSED)
{
    return true;
}

static void on_outcome(void *user UNUSED, const struct muster_outcome *outcome)
{
    EXPECT(--open_teleports >= 0);
    EXPECT(!outcome->state || outcome->delivery == MUSTER_NOT_DELIVERED);
}

static void copy_header(void *header, struct span packet)
{
    memcpy(header, packet.data, sizeof(struct sctp_common_header));
}

static void send_chunks(struct peer_link *link, struct span chunks)
{
    uint8_t bytes[sizeof(struct sctp_common_header) + UINT8_MAX] = {0};
    const size_t length = sizeof(struct sctp_common_header) + chunks.length;
    association_write(link->association, span_of("@"));
    association_send_packets(link->association, copy_header, bytes);
    memcpy(bytes + sizeof(struct sctp_common_header), chunks.data, chunks.length);
    uint8_t *checksum = bytes + offsetof(struct sctp_common_header, crc32c);
    memset(checksum, 0, sizeof(uint32_t));
    memcpy(checksum, &(uint32_t){usrsctp_crc32c(bytes, length)}, sizeof(uint32_t));
    peer_link_send(link, &(struct packet){PACKET_SCTP, .rest = span_of_bytes(bytes, length)});
}

static void take_step(struct node_pair *pair, enum step_kind kind, struct span bytes)
{
    struct link_node *node = pair->sides[0].node;
    struct peer_link *link = pair_link(pair, 1);
    struct packet packet = {PACKET_KINDS};
    const bool is_packet = packet_read(bytes, &packet);
    const struct muster_creature creature = {.name = "Hare", .code = "hop()", .code_length = 5};
    if (kind == STEP_FRAME && is_packet)
        stream_add(link, &packet);
    if (kind == STEP_STREAM_BYTES && bytes.length)
        association_write(link->association, bytes);
    if (kind == STEP_LINK_MESSAGE && is_packet)
        peer_link_send(link, &packet);
    if (kind == STEP_SCTP_CHUNKS)
        send_chunks(link, bytes);
    if (kind == STEP_FROM_SERVER && is_packet) {
        packet.handle = 1;
        handshake_receive(node, 0, &packet);
    }
    if (kind == STEP_TELEPORT)
        open_teleports += link_node_teleport(node, &(uint64_t){1}, &creature) == MUSTER_OK;
    pair_run(pair, kind == STEP_WAIT ? (int64_t)bytes.length * 20 : 4 * PAIR_STEP);
}

void fuzz(struct arena *arena UNUSED, struct span input)
{
    const struct muster_link_options callbacks = {.on_message = on_message,
                                                  .on_offer = on_offer,
                                                  .on_code = on_code,
                                                  .on_arrival = on_arrival,
                                                  .on_departure = on_departure,
                                                  .on_outcome = on_outcome};
    struct node_pair pair;
    pair_open(&pair, &callbacks, NULL);
    /* The contact's own node would answer offers, so it is kept from reading them. */
    pair_link(&pair, 1)->held_bytes = MAX_HELD_PER_LINK;
    struct link_node *node = pair.sides[0].node;
    for (int steps = 0; steps < MAX_STEPS && input.length >= 2 && pair_link(&pair, 1); steps++) {
        const size_t length = MIN(span_bytes(input)[1], input.length - 2);
        take_step(&pair, span_bytes(input)[0] % STEP_KINDS, (struct span){input.data + 2, length});
        input = (struct span){input.data + 2 + length, input.length - 2 - length};
        EXPECT(node->held_bytes <= MAX_HELD);
    }
    link_node_disconnect(node, 1, HOUR);
    pair_run(&pair, 2 * PAIR_STEP);
    EXPECT(!open_teleports && !node->held_bytes && !node->queued_bytes);
    pair_close(&pair);
}
