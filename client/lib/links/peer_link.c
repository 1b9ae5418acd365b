#include "client/lib/links/events.h"
#include "client/lib/links/teleports.h"

#include <sodium.h>
#include <stdlib.h>

/* Longer than a keep-alive's interval and a new session together. */
#define SILENCE_LIMIT (45 * SECOND)
#define UNUSED_FOR MINUTE
#define CUT_OFF_FOR (10 * MINUTE)
#define UNREACHABLE_FOR MINUTE
#define CLOSED_BY_GAME "the game has closed the link"

enum {
    FLOOD_PER_SECOND = 10000,
    PACKET_PAYLOAD_BYTES = 1024, /* about what one SCTP packet holds */
    PACKET_OVERHEAD_BYTES = 150, /* all headers, and a share of the acknowledgements */
};

/* Returns whether there is room for another link. */
static bool make_room(struct link_node *node)
{
    if (node->by_handle.count < (size_t)node->options.max_links)
        return true;
    struct peer_link *oldest = NULL;
    LIST_EACH (each, &node->links) {
        struct peer_link *link = CONTAINER_OF(each, struct peer_link, in_node);
        if (!oldest || link->used_at < oldest->used_at)
            oldest = link;
    }
    if (!oldest || node->now - oldest->used_at < UNUSED_FOR || stream_is_busy(&oldest->stream))
        return false;
    peer_link_end(oldest, "it was unused, and another link needed its place", GOODBYE_CLOSED);
    peer_link_close(oldest);
    return true;
}

enum muster_status peer_link_need(struct link_node *node, uint64_t handle,
                                  struct peer_link **needed)
{
    struct peer_link *link = peer_link_find(node, handle);
    if (link && link->leaves_at && link_node_has_cut_off(node, handle))
        return MUSTER_BLOCKED;
    if (link && link->leaves_at)
        peer_link_end(link, CLOSED_BY_GAME, link->goodbye);
    if (link && link->ending) {
        peer_link_close(link);
        link = NULL;
    }
    *needed = link;
    if (link)
        return MUSTER_OK;
    if (node->has_lease && handle == node->handle)
        return MUSTER_INVALID;
    if (link_node_has_cut_off(node, handle))
        return MUSTER_BLOCKED;
    if (!make_room(node))
        return MUSTER_BUSY;

    link = *needed = memory_alloc(1, sizeof *link);
    link->node = node;
    link->handle = handle;
    link->serial = ++node->serial;
    link->used_at = link->handshake.started_at = node->now;
    link->has_work = true;
    do
        link->index = randombytes_random();
    while (table_pointer(&node->by_index, link->index));
    list_append(&node->links, &link->in_node);
    table_set_pointer(&node->by_handle, handle, link);
    table_set_pointer(&node->by_index, link->index, link);
    return MUSTER_OK;
}

void peer_link_use_keys(struct peer_link *link, const struct noise_keys *keys)
{
    association_close(link->association);
    link->association = association_open(MAX_LINK_REST_BYTES);
    link->cipher = (struct cipher){*keys};
    memset(link->window, 0, sizeof link->window);
    link->heard_at = link->pumped_at = link->node->now;
    link->has_work = true;
    if (link->association)
        paths_start(link, &link->handshake.introduced);
    else
        peer_link_end(link, "SCTP could not start", 0);
}

void peer_link_confirm(struct peer_link *link)
{
    if (link->is_confirmed)
        return;
    link->is_confirmed = true;
    quota_clear(&link->node->unreachable, link->handle);
    events_add_path(link);
}

void peer_link_send_to(struct peer_link *link, const struct packet *message,
                       const struct endpoint *to)
{
    struct link_node *node = link->node;
    uint8_t bytes[MAX_DATAGRAM_BYTES];
    const struct span datagram =
        cipher_encrypt(&link->cipher, PACKET_LINK_DATA, link->remote_index, message, bytes);
    if (to)
        node->host.send(node->host.context, to, datagram);
    else
        session_send(node, link->via,
                     &(struct packet){PACKET_RELAY, .handle = link->handle, .pass = link->pass,
                                      .rest = datagram});
}

void peer_link_send(struct peer_link *link, const struct packet *message)
{
    peer_link_send_to(link, message, link->paths.direct ? &link->paths.direct->endpoint : NULL);
}

void peer_link_count_relayed(struct peer_link *link, size_t payload)
{
    struct link_node *node = link->node;
    const size_t packets = MAX((payload + PACKET_PAYLOAD_BYTES - 1) / PACKET_PAYLOAD_BYTES, 1);
    token_bucket_take(&node->relayed, (int64_t)(payload + packets * PACKET_OVERHEAD_BYTES),
                      node->session.relay_rate, node->now);
}

/* SCTP's packets count only in a second in which the stream has not moved. */
static bool is_flooding(struct peer_link *link, enum packet_kind kind)
{
    const uint64_t position = link->stream.read + link->stream.written;
    if (link->received.second != link->node->now / SECOND)
        link->received.others = link->received.sctp = 0;
    if (link->received.stream_position != position)
        link->received.sctp = 0;
    link->received.second = link->node->now / SECOND;
    link->received.stream_position = position;
    return ++*(kind == PACKET_SCTP ? &link->received.sctp : &link->received.others) >
           FLOOD_PER_SECOND;
}

static void take_unreliable(struct peer_link *link, struct span message)
{
    link->used_at = link->node->now;
    if (link->is_cut_off || link->held_bytes >= MAX_HELD_PER_LINK ||
        link->node->held_bytes >= MAX_HELD)
        return;
    char *copy = memory_alloc(message.length + 1, 1);
    memcpy(copy, message.data, message.length);
    events_add_message(link, &copy, (struct span){copy, message.length});
    free(copy);
}

const char *peer_link_goodbye_reason(uint8_t code)
{
    return code == GOODBYE_FULL      ? "the peer has no room for another link"
           : code == GOODBYE_CUT_OFF ? "the peer has cut this one off"
                                     : "the peer has closed the link";
}

void peer_link_receive(struct peer_link *link, const struct packet *datagram,
                       const struct endpoint *from, uint16_t via)
{
    /* An honest probe may overtake the ACCEPT, so this does not count as a drop. */
    if (!link->association || link->ending)
        return;
    uint8_t plain[MAX_DATAGRAM_BYTES];
    struct packet message = {PACKET_KINDS};
    const enum cipher_result result =
        cipher_decrypt(&link->cipher, REPLAY_WINDOW(link->window), datagram, plain, &message);
    link->node->dropped += result != CIPHER_OK;
    if (result != CIPHER_OK && result != CIPHER_UNREADABLE)
        return;
    if (!from)
        link->via = via;
    link->heard_at = link->node->now;
    link->has_work = true;
    peer_link_confirm(link);
    if (is_flooding(link, message.kind))
        peer_link_cut_off(link, "it sent a flood of datagrams");
    else if (message.kind == PACKET_SCTP)
        association_receive_packet(link->association, message.rest);
    else if (message.kind == PACKET_UNRELIABLE)
        take_unreliable(link, message.rest);
    else if (message.kind == PACKET_GOODBYE)
        peer_link_end(link, peer_link_goodbye_reason(message.code), 0);
    else if (message.kind >= PACKET_PROBE && message.kind <= PACKET_ADDRESSES)
        paths_receive(link, &message, from);
}

/* SCTP repeats parts of a stranger's packets in some answers, which may then not fit. */
static void send_sctp(void *link, struct span packet)
{
    if (packet.length <= MAX_LINK_REST_BYTES)
        peer_link_send(link, &(struct packet){PACKET_SCTP, .rest = packet});
}

void peer_link_tick(struct peer_link *link)
{
    const int64_t now = link->node->now;
    link->has_work = false;
    if (!link->association) {
        handshake_tick(link);
        return;
    }
    const struct association_status status = association_status(link->association);
    if (status.is_open)
        stream_pump(link, MIN(now - link->pumped_at, SECOND));
    link->pumped_at = now;
    association_send_packets(link->association, send_sctp, link);
    paths_tick(link);
    if (link->leaves_at && (!link->stream.is_sending || now >= link->leaves_at))
        peer_link_end(link, CLOSED_BY_GAME, link->goodbye);
    if (status.has_ended)
        peer_link_end(link, "the peer has broken off the link", GOODBYE_CLOSED);
    if (now - link->heard_at > SILENCE_LIMIT ||
        (!status.is_open && now - link->handshake.started_at > 2 * SILENCE_LIMIT))
        peer_link_end(link, "the peer does not answer", GOODBYE_CLOSED);
}

void peer_link_end(struct peer_link *link, const char *reason, enum goodbye goodbye)
{
    if (link->ending)
        return;
    link->ending = reason;
    link->goodbye = goodbye;
}

void peer_link_leave(struct peer_link *link, enum goodbye goodbye)
{
    if (link->ending)
        return;
    link->is_cut_off = link->has_work = true;
    link->goodbye = goodbye;
    link->leaves_at = link->node->now + SECOND;
    if (!link->is_confirmed || !link->stream.is_sending)
        peer_link_end(link, CLOSED_BY_GAME, goodbye);
}

void peer_link_cut_off(struct peer_link *link, const char *reason)
{
    peer_link_end(link, reason, GOODBYE_CUT_OFF);
    link->is_cut_off = true;
    quota_use(&link->node->cut_off, link->handle, CUT_OFF_FOR, link->node->now);
}

void peer_link_close(struct peer_link *link)
{
    struct link_node *node = link->node;
    if (link->association) {
        stream_drain(link);
        const struct packet goodbye = {PACKET_GOODBYE, .code = link->goodbye};
        if (link->goodbye && link->paths.direct)
            peer_link_send(link, &goodbye);
        if (link->goodbye)
            peer_link_send_to(link, &goodbye, NULL);
    }
    quota_use(&node->unreachable, link->handle, UNREACHABLE_FOR, node->now);
    events_add_end(link);
    departures_lose_link(link);
    arrivals_lose_link(link);
    stream_free(link);
    association_close(link->association);
    list_remove(&node->links, &link->in_node);
    table_set_pointer(&node->by_handle, link->handle, NULL);
    table_set_pointer(&node->by_index, link->index, NULL);
    sodium_memzero(link, sizeof *link);
    free(link);
}
