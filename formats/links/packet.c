#include "formats/links/packet.h"

#include "base/big_endian.h"

#include <assert.h>

/* In the order in which they are sent. */
enum {
    HAS_INDEX = 1 << 0,
    HAS_HANDLE = 1 << 1,
    HAS_PASS = 1 << 2,
    HAS_NUMBER = 1 << 3,
    HAS_KEY = 1 << 4, /* or a hash */
    HAS_ENDPOINT = 1 << 5,
    HAS_CODE = 1 << 6,
    HAS_SIZE = 1 << 7,
    HAS_REST = 1 << 8,
    HAS_NOTHING = 1 << 9, /* tells a kind without fields from an unknown one */
};

static const uint16_t layouts[PACKET_KINDS] = {
    [PACKET_PING] = HAS_NUMBER,
    [PACKET_PONG] = HAS_NUMBER | HAS_ENDPOINT | HAS_CODE | HAS_SIZE,
    [PACKET_CHALLENGE] = HAS_NUMBER,
    [PACKET_RESPONSE] = HAS_NUMBER,
    [PACKET_CONNECT] = HAS_HANDLE | HAS_REST,
    [PACKET_INTRODUCTION] = HAS_HANDLE | HAS_PASS | HAS_KEY | HAS_ENDPOINT | HAS_REST,
    [PACKET_REFUSAL] = HAS_HANDLE | HAS_PASS | HAS_CODE,
    [PACKET_RELAY] = HAS_HANDLE | HAS_PASS | HAS_REST,
    [PACKET_END] = HAS_NOTHING,

    [PACKET_PROBE] = HAS_NUMBER,
    [PACKET_ECHO] = HAS_NUMBER,
    [PACKET_ADDRESSES] = HAS_CODE | HAS_REST,
    [PACKET_SCTP] = HAS_REST,
    [PACKET_UNRELIABLE] = HAS_REST,
    [PACKET_GOODBYE] = HAS_CODE,

    [PACKET_MESSAGE] = HAS_REST,
    [PACKET_OFFER] = HAS_NUMBER | HAS_KEY | HAS_SIZE | HAS_REST,
    [PACKET_NEED_CODE] = HAS_NUMBER,
    [PACKET_CODE] = HAS_NUMBER | HAS_REST,
    [PACKET_READY] = HAS_NUMBER,
    [PACKET_STATE] = HAS_NUMBER | HAS_REST,
    [PACKET_SAVED] = HAS_NUMBER,
    [PACKET_REFUSED] = HAS_NUMBER,
    [PACKET_CANCEL] = HAS_NUMBER,

    [PACKET_HELLO] = HAS_HANDLE | HAS_NUMBER | HAS_REST,
    [PACKET_WELCOME] = HAS_NUMBER | HAS_REST,
    [PACKET_SESSION_DATA] = HAS_INDEX | HAS_NUMBER | HAS_REST,
    [PACKET_LINK_DATA] = HAS_INDEX | HAS_NUMBER | HAS_REST,
    [PACKET_ACCEPT] = HAS_REST,
    [PACKET_DECLINE] = HAS_CODE,
    [PACKET_FORWARD] = HAS_INDEX | HAS_NUMBER | HAS_REST,
};

static size_t head_length(unsigned layout)
{
    static const uint8_t widths[] = {4, 8, 8, 8, PUBLIC_KEY_BYTES, ENDPOINT_BYTES, 1, 4};
    size_t length = 1;
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        length += (size_t)(layout >> i & 1) * widths[i];
    return length;
}

struct endpoint packet_read_endpoint(const uint8_t *bytes)
{
    struct endpoint endpoint = {.port = (uint16_t)big_endian_get(bytes + 16, 2)};
    memcpy(endpoint.address.bytes, bytes, 16);
    return endpoint;
}

void packet_write_endpoint(const struct endpoint *endpoint, uint8_t *out)
{
    memcpy(out, endpoint->address.bytes, 16);
    big_endian_put(out + 16, 2, endpoint->port);
}

/* Reads a number if the layout has that field, and otherwise returns 0. */
static uint64_t take(const uint8_t **next, unsigned is_present, size_t width)
{
    if (!is_present)
        return 0;
    *next += width;
    return big_endian_get(*next - width, width);
}

bool packet_read(struct span bytes, struct packet *packet)
{
    const uint8_t *next = span_bytes(bytes);
    const unsigned layout = bytes.length && next[0] < PACKET_KINDS ? layouts[next[0]] : 0;
    const size_t head = head_length(layout);
    if (!layout || bytes.length < head || (bytes.length > head && !(layout & HAS_REST)))
        return false;
    *packet = (struct packet){*next++, .rest = {bytes.data + head, bytes.length - head}};
    packet->index = (uint32_t)take(&next, layout & HAS_INDEX, 4);
    packet->handle = take(&next, layout & HAS_HANDLE, 8);
    packet->pass = take(&next, layout & HAS_PASS, 8);
    packet->number = take(&next, layout & HAS_NUMBER, 8);
    if (layout & HAS_KEY) {
        memcpy(packet->key.bytes, next, PUBLIC_KEY_BYTES);
        next += PUBLIC_KEY_BYTES;
    }
    if (layout & HAS_ENDPOINT) {
        packet->endpoint = packet_read_endpoint(next);
        next += ENDPOINT_BYTES;
    }
    packet->code = (uint8_t)take(&next, layout & HAS_CODE, 1);
    packet->size = (uint32_t)take(&next, layout & HAS_SIZE, 4);
    return true;
}

static uint8_t *put(uint8_t *next, unsigned is_present, size_t width, uint64_t number)
{
    return is_present ? big_endian_put(next, width, number) : next;
}

size_t packet_write_head(const struct packet *packet, uint8_t *out)
{
    const unsigned layout = layouts[packet->kind];
    assert(layout && (layout & HAS_REST || !packet->rest.length));
    uint8_t *next = big_endian_put(out, 1, packet->kind);
    next = put(next, layout & HAS_INDEX, 4, packet->index);
    next = put(next, layout & HAS_HANDLE, 8, packet->handle);
    next = put(next, layout & HAS_PASS, 8, packet->pass);
    next = put(next, layout & HAS_NUMBER, 8, packet->number);
    if (layout & HAS_KEY) {
        memcpy(next, packet->key.bytes, PUBLIC_KEY_BYTES);
        next += PUBLIC_KEY_BYTES;
    }
    if (layout & HAS_ENDPOINT) {
        packet_write_endpoint(&packet->endpoint, next);
        next += ENDPOINT_BYTES;
    }
    next = put(next, layout & HAS_CODE, 1, packet->code);
    next = put(next, layout & HAS_SIZE, 4, packet->size);
    return (size_t)(next - out);
}

struct span packet_write(const struct packet *packet, uint8_t *out)
{
    const size_t head = packet_write_head(packet, out);
    if (packet->rest.length)
        memcpy(out + head, packet->rest.data, packet->rest.length);
    return span_of_bytes(out, head + packet->rest.length);
}
