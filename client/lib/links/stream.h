/* A link's reliable frames. A frame is four bytes of length and a packet, and frames follow each
 * other in the association's stream.
 *
 * The stream reads a frame only when the limits in state.h leave room for it. Until then SCTP holds
 * the sender back. A peer that stalls in the middle of a frame is cut off, since it keeps that
 * room. The caller holds the node's lock. */
#pragma once

#include "base/list.h"
#include "formats/links/packet.h"

struct peer_link;

/* A zeroed one is empty. */
struct link_stream {
    struct list queued;
    size_t queued_bytes; /* the memory that those frames take */
    size_t queued_answers;
    uint64_t added;    /* bytes that were ever queued */
    uint64_t written;  /* of those, the bytes that the association has taken */
    int64_t stuck_for; /* milliseconds for which it has taken none */
    bool is_sending;   /* something is queued or unacknowledged */

    uint8_t head[4];
    char *frame; /* that is being read, or NULL while its length is */
    size_t length;
    size_t filled;    /* of `head`, or of `frame` */
    uint64_t read;    /* bytes that were ever read */
    int64_t patience; /* milliseconds for which the sender may still stall */
};

/* Queues a copy. */
void stream_add(struct peer_link *link, const struct packet *frame);

/* Reads and writes what it can. `elapsed` is the time since the last call. */
void stream_pump(struct peer_link *link, int64_t elapsed);

/* Reads what the association still holds, whatever the limits, for a link that is ending. */
void stream_drain(struct peer_link *link);

/* Whether frames are on their way, behind which an answer may be waiting. */
static inline bool stream_is_busy(const struct link_stream *stream)
{
    return stream->is_sending || stream->frame || stream->filled;
}

void stream_free(struct peer_link *link);
