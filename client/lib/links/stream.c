#include "base/big_endian.h"
#include "client/lib/links/events.h"
#include "client/lib/links/teleports.h"

#include <stdlib.h>

/* A sender earns time by what it sends, at this rate, and can save up this much. */
#define MIN_BYTES_PER_SECOND 2048
#define MAX_PATIENCE (30 * SECOND)
/* A game that takes nothing for this long has hung. */
#define MAX_STUCK (5 * MINUTE)

enum {
    MAX_FRAME_BYTES = MUSTER_MAX_BYTES + MAX_PACKET_HEAD_BYTES,
    LARGE_FRAME_BYTES = 256 * 1024,
    DIRECT_PIECE_BYTES = 16 * 1024,
    RELAYED_PIECE_BYTES = 4 * 1024,
    MAX_QUEUED_ANSWERS = 64 * MAX_OFFERS_PER_LINK,
};

struct queued_frame {
    struct link in_stream;
    size_t length;
    size_t written;
    bool is_answer;
    uint8_t bytes[];
};

static struct queued_frame *frame_of(struct link *in_stream)
{
    return CONTAINER_OF(in_stream, struct queued_frame, in_stream);
}

void stream_add(struct peer_link *link, const struct packet *packet)
{
    struct link_stream *stream = &link->stream;
    struct queued_frame *frame =
        memory_resize(NULL, 1, sizeof *frame + 4 + MAX_PACKET_HEAD_BYTES + packet->rest.length);
    const size_t length = packet_write(packet, frame->bytes + 4).length;
    big_endian_put(frame->bytes, 4, length);
    frame->in_stream = (struct link){0};
    frame->length = 4 + length;
    frame->written = 0;
    frame->is_answer = packet->kind == PACKET_REFUSED || packet->kind == PACKET_SAVED ||
                       packet->kind == PACKET_READY || packet->kind == PACKET_NEED_CODE;
    list_append(&stream->queued, &frame->in_stream);
    stream->added += frame->length;
    stream->queued_bytes += sizeof *frame + MAX_PACKET_HEAD_BYTES + frame->length;
    link->node->queued_bytes += sizeof *frame + MAX_PACKET_HEAD_BYTES + frame->length;
    stream->queued_answers += frame->is_answer;
    stream->is_sending = link->has_work = true;
    link->used_at = link->node->now;
    if (stream->queued_answers > MAX_QUEUED_ANSWERS)
        peer_link_cut_off(link, "it asks without reading the answers");
}

static void remove_first(struct peer_link *link)
{
    struct link_stream *stream = &link->stream;
    struct queued_frame *frame = frame_of(list_take_first(&stream->queued));
    stream->queued_bytes -= sizeof *frame + MAX_PACKET_HEAD_BYTES + frame->length;
    link->node->queued_bytes -= sizeof *frame + MAX_PACKET_HEAD_BYTES + frame->length;
    stream->queued_answers -= frame->is_answer;
    free(frame);
}

/* Copies the next bytes to send, so that small frames share a packet. */
static size_t gather(const struct link_stream *stream, uint8_t *piece, size_t size)
{
    size_t length = 0;
    for (struct link *each = stream->queued.first; each && length < size; each = each->next) {
        const struct queued_frame *frame = frame_of(each);
        const size_t part = MIN(frame->length - frame->written, size - length);
        memcpy(piece + length, frame->bytes + frame->written, part);
        length += part;
    }
    return length;
}

static void mark_written(struct peer_link *link, size_t length)
{
    link->stream.written += length;
    link->stream.stuck_for = 0;
    link->paths.is_busy = true;
    while (length) {
        struct queued_frame *frame = frame_of(link->stream.queued.first);
        const size_t part = MIN(frame->length - frame->written, length);
        frame->written += part;
        length -= part;
        if (frame->written == frame->length)
            remove_first(link);
    }
}

/* On the relay it keeps to the server's rate, since SCTP would find that only by losing packets. A
 * link with little to send may take more of the bucket, so that it does not wait for a large frame
 * of another link. */
static void write_frames(struct peer_link *link)
{
    struct link_node *node = link->node;
    const bool is_relayed = !link->paths.direct;
    while (link->stream.queued.first) {
        const bool is_little = link->stream.added - link->stream.written <= RELAYED_PIECE_BYTES;
        if (is_relayed && token_bucket_used(&node->relayed, node->now) >= (is_little ? 800 : 500))
            return;
        /* A piece must fit in what is left of a small bucket. */
        const size_t rate = (size_t)node->session.relay_rate;
        const size_t relayed_size =
            rate ? MIN(rate / 8 + 1, RELAYED_PIECE_BYTES) : DIRECT_PIECE_BYTES;
        uint8_t piece[DIRECT_PIECE_BYTES];
        const size_t length =
            gather(&link->stream, piece, is_relayed ? relayed_size : DIRECT_PIECE_BYTES);
        const size_t written = association_write(link->association, span_of_bytes(piece, length));
        if (!written)
            return;
        mark_written(link, written);
        if (is_relayed)
            peer_link_count_relayed(link, written);
    }
}

static bool has_room_for(const struct peer_link *link, size_t length)
{
    return link->held_bytes < MAX_HELD_PER_LINK &&
           link->node->held_bytes + length <=
               (length > LARGE_FRAME_BYTES ? MAX_HELD_LARGE : MAX_HELD);
}

/* The frame passes to whoever takes it, or is freed. */
static void take_frame(struct peer_link *link)
{
    struct link_stream *stream = &link->stream;
    char *frame = stream->frame;
    stream->frame = NULL;
    stream->filled = 0;
    link->node->held_bytes -= stream->length;
    link->used_at = link->node->now;
    frame[stream->length] = '\0';
    struct packet packet;
    /* A later version may have more kinds. */
    if (!packet_read((struct span){frame, stream->length}, &packet))
        packet = (struct packet){PACKET_KINDS};
    if (packet.rest.length > MUSTER_MAX_BYTES)
        peer_link_cut_off(link, "it sent more than a message may hold");
    else if (packet.kind == PACKET_MESSAGE)
        events_add_message(link, &frame, packet.rest);
    else if (packet.kind == PACKET_OFFER || packet.kind == PACKET_CODE ||
             packet.kind == PACKET_STATE || packet.kind == PACKET_CANCEL)
        arrivals_receive(link, &packet, &frame);
    else
        departures_receive(link, &packet);
    free(frame);
}

/* Returns whether the part is full. */
static bool fill(struct peer_link *link, void *part, size_t size)
{
    struct link_stream *stream = &link->stream;
    /* On the relay, the sender's rate is shared by all its links. */
    const int64_t relay_rate = link->paths.direct ? 0 : link->node->session.relay_rate;
    const int64_t least_rate =
        relay_rate ? MIN(relay_rate / 32 + 1, MIN_BYTES_PER_SECOND) : MIN_BYTES_PER_SECOND;
    while (stream->filled < size) {
        const size_t length = association_read(link->association, (char *)part + stream->filled,
                                               size - stream->filled);
        if (!length)
            return false;
        stream->filled += length;
        stream->read += length;
        stream->patience =
            MIN(stream->patience + (int64_t)length * SECOND / least_rate, MAX_PATIENCE);
    }
    return true;
}

static void read_frames(struct peer_link *link, bool ignores_limits)
{
    struct link_stream *stream = &link->stream;
    while (!link->is_cut_off) {
        if (!stream->frame) {
            if (!fill(link, stream->head, sizeof stream->head))
                return;
            stream->length = (size_t)big_endian_get(stream->head, sizeof stream->head);
            if (stream->length > MAX_FRAME_BYTES) {
                peer_link_cut_off(link, "it sent more than a message may hold");
                return;
            }
            if (ignores_limits ? link->node->held_bytes > MAX_HELD + MUSTER_MAX_BYTES
                               : !has_room_for(link, stream->length))
                return;
            stream->frame = memory_resize(NULL, stream->length + 1, 1);
            stream->filled = 0;
            stream->patience = MAX_PATIENCE;
            link->node->held_bytes += stream->length;
        }
        if (!fill(link, stream->frame, stream->length))
            return;
        take_frame(link);
    }
}

void stream_pump(struct peer_link *link, int64_t elapsed)
{
    struct link_stream *stream = &link->stream;
    read_frames(link, false);
    write_frames(link);
    stream->is_sending =
        stream->queued.first || association_status(link->association).has_unacknowledged;

    /* A path that is down is nobody's fault, and the link has its own limit for that. */
    if (stream->frame && link->paths.unanswered < 2)
        stream->patience -= elapsed;
    if (stream->frame && stream->patience < 0)
        peer_link_cut_off(link, "it stalled in the middle of a message");
    stream->stuck_for = stream->queued.first ? stream->stuck_for + elapsed : 0;
    if (stream->stuck_for > MAX_STUCK)
        peer_link_end(link, "the peer takes nothing more", GOODBYE_CLOSED);
}

void stream_drain(struct peer_link *link)
{
    read_frames(link, true);
}

void stream_free(struct peer_link *link)
{
    while (link->stream.queued.first)
        remove_first(link);
    if (link->stream.frame)
        link->node->held_bytes -= link->stream.length;
    free(link->stream.frame);
}
