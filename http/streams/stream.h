/* One connection of streams.h: its socket, its TLS and its WebSocket frames. Private to
 * http/streams/. */
#pragma once

#include "base/list.h"
#include "http/connections/tls.h"
#include "http/streams/streams.h"

#include <wslay/wslay.h>

struct stream {
    struct streams *streams;
    const struct stream_handler *handler;
    void *owner; /* NULL after stream_end() */
    struct link in_all;
    struct link in_unsent;
    struct upgrade connection;
    uint32_t events; /* that epoll watches for */

    const struct certificate *certificate; /* a hold, if `tls` is set */
    gnutls_session_t tls;
    bool is_shaking_hands;

    wslay_event_context_ptr websocket; /* or NULL */
    bool is_binary;
    bool in_control_frame;
    struct span unparsed;

    struct buffer text; /* the next WebSocket message */
    struct buffer out;  /* bytes for the socket, from `written` on */
    size_t written;
    int64_t stalled_since; /* when the reader last took anything, or 0 if it has it all */
    int64_t ended_at;      /* or 0 */
    bool has_no_more_input;
    bool is_shut;   /* this side has sent its end */
    bool is_broken; /* it is closed at the next flush */
};

void stream_start_tls(struct stream *stream, const struct certificate *certificate);
void stream_start_websocket(struct stream *stream);

/* Reads once from the socket, and hands that to the handler. */
void stream_read(struct stream *stream);
/* Appends a piece of text, a binary message, a ping or the closing frame. */
void stream_queue(struct stream *stream, struct span bytes);
void stream_queue_ping(struct stream *stream);
void stream_queue_close(struct stream *stream);
/* Writes until the socket is full. Returns whether it took anything. */
bool stream_write(struct stream *stream);
size_t stream_backlog(const struct stream *stream);

void stream_destroy(struct stream *stream);
