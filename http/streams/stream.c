#include "http/streams/stream.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>

enum {
    READ_BYTES = 64 * 1024,
    KEPT_BYTES = 16 * 1024, /* of an empty buffer */
};

void stream_start_tls(struct stream *stream, const struct certificate *certificate)
{
    stream->certificate = certificate;
    if (gnutls_init(&stream->tls, GNUTLS_SERVER | GNUTLS_NONBLOCK | GNUTLS_NO_SIGNAL) < 0 ||
        gnutls_priority_set_direct(stream->tls, TLS_PRIORITIES, NULL) < 0)
        abort();
    certificate_offer(certificate, stream->tls);
    gnutls_transport_set_int(stream->tls, stream->connection.socket);
    stream->is_shaking_hands = true;
}

static void deliver(struct stream *stream, struct span bytes, bool ends_message)
{
    if (stream->owner)
        stream->handler->receive(stream->owner, bytes, ends_message);
}

static ssize_t give_bytes(wslay_event_context_ptr websocket, uint8_t *bytes, size_t size,
                          int flags UNUSED, void *context)
{
    struct span *unparsed = &((struct stream *)context)->unparsed;
    const size_t length = MIN(size, unparsed->length);
    if (!length) {
        wslay_event_set_error(websocket, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    memcpy(bytes, unparsed->data, length);
    *unparsed = (struct span){unparsed->data + length, unparsed->length - length};
    return (ssize_t)length;
}

static ssize_t take_bytes(wslay_event_context_ptr websocket UNUSED, const uint8_t *bytes,
                          size_t length, int flags UNUSED, void *context)
{
    buffer_add(&((struct stream *)context)->out, bytes, length);
    return (ssize_t)length;
}

static void start_frame(wslay_event_context_ptr websocket UNUSED,
                        const struct wslay_event_on_frame_recv_start_arg *frame, void *context)
{
    ((struct stream *)context)->in_control_frame = wslay_is_ctrl_frame(frame->opcode);
}

static void take_chunk(wslay_event_context_ptr websocket UNUSED,
                       const struct wslay_event_on_frame_recv_chunk_arg *chunk, void *context)
{
    struct stream *stream = context;
    if (!stream->in_control_frame)
        deliver(stream, span_of_bytes(chunk->data, chunk->data_length), false);
}

static void end_message(wslay_event_context_ptr websocket UNUSED,
                        const struct wslay_event_on_msg_recv_arg *message, void *stream)
{
    if (!wslay_is_ctrl_frame(message->opcode))
        deliver(stream, span_of(""), true);
}

void stream_start_websocket(struct stream *stream)
{
    static const struct wslay_event_callbacks callbacks = {
        give_bytes, take_bytes, NULL, start_frame, take_chunk, NULL, end_message};
    if (wslay_event_context_server_init(&stream->websocket, &callbacks, stream) != 0)
        abort();
    wslay_event_config_set_no_buffering(stream->websocket, 1);
}

static void take_input(struct stream *stream, struct span bytes)
{
    if (!stream->websocket) {
        deliver(stream, bytes, bytes.data[bytes.length - 1] == '\n');
        return;
    }
    stream->unparsed = bytes;
    stream->is_broken |=
        wslay_event_recv(stream->websocket) != 0 || wslay_event_send(stream->websocket) != 0;
    /* After a closing frame, or one that is wrong, wslay has queued its own. */
    stream->has_no_more_input |= !wslay_event_want_read(stream->websocket);
}

/* Returns the count, 0 at the end, or -1 if there is nothing for now. */
static ssize_t receive(struct stream *stream, char *bytes, size_t size)
{
    if (!stream->tls) {
        const ssize_t count = recv(stream->connection.socket, bytes, size, MSG_DONTWAIT);
        stream->is_broken |= count < 0 && errno != EAGAIN && errno != EINTR;
        return count;
    }
    ssize_t result = stream->is_shaking_hands ? gnutls_handshake(stream->tls) : 0;
    if (result == 0) {
        stream->is_shaking_hands = false;
        result = gnutls_record_recv(stream->tls, bytes, size);
    }
    stream->is_broken |= result < 0 && gnutls_error_is_fatal((int)result);
    return MAX(result, -1);
}

void stream_read(struct stream *stream)
{
    char bytes[READ_BYTES];
    struct buffer *early = &stream->connection.early;
    if (early->length)
        take_input(stream, (struct span){early->data, early->length});
    buffer_free(early);
    const ssize_t count =
        stream->has_no_more_input || stream->is_broken ? -1 : receive(stream, bytes, sizeof bytes);
    if (count > 0)
        take_input(stream, (struct span){bytes, (size_t)count});
    stream->has_no_more_input |= count == 0;
    if (count == 0 && stream->owner && !stream->websocket)
        stream->handler->end_of_input(stream->owner);
}

static void queue_frame(struct stream *stream, uint8_t opcode, struct span bytes)
{
    wslay_event_queue_msg(stream->websocket,
                          &(struct wslay_event_msg){opcode, span_bytes(bytes), bytes.length});
    wslay_event_send(stream->websocket);
}

static void empty(struct buffer *buffer)
{
    buffer->length = 0;
    if (buffer->capacity > KEPT_BYTES)
        buffer_free(buffer);
}

static void queue_text(struct stream *stream)
{
    if (stream->text.length)
        queue_frame(stream, WSLAY_TEXT_FRAME,
                    (struct span){stream->text.data, stream->text.length});
    empty(&stream->text);
}

void stream_queue(struct stream *stream, struct span bytes)
{
    if (stream->is_binary)
        queue_frame(stream, WSLAY_BINARY_FRAME, bytes);
    else
        buffer_add(stream->websocket ? &stream->text : &stream->out, bytes.data, bytes.length);
}

void stream_queue_ping(struct stream *stream)
{
    queue_frame(stream, WSLAY_PING, span_of(""));
}

void stream_queue_close(struct stream *stream)
{
    queue_text(stream);
    wslay_event_queue_close(stream->websocket, WSLAY_CODE_NORMAL_CLOSURE, NULL, 0);
    wslay_event_send(stream->websocket);
}

size_t stream_backlog(const struct stream *stream)
{
    return stream->text.length + stream->out.length - stream->written;
}

/* After it has found the socket full, GnuTLS sends the record that it kept, and counts only that.
 */
static ssize_t send_some(struct stream *stream, const char *bytes, size_t length)
{
    const ssize_t count =
        stream->tls ? gnutls_record_send(stream->tls, bytes, length)
                    : send(stream->connection.socket, bytes, length, MSG_DONTWAIT | MSG_NOSIGNAL);
    stream->is_broken |= count < 0 && (stream->tls ? gnutls_error_is_fatal((int)count)
                                                   : errno != EAGAIN && errno != EINTR);
    return count;
}

bool stream_write(struct stream *stream)
{
    struct buffer *out = &stream->out;
    queue_text(stream);
    const size_t before = stream->written;
    for (ssize_t count = 1;
         count > 0 && stream->written < out->length && !stream->is_shaking_hands;) {
        count = send_some(stream, out->data + stream->written, out->length - stream->written);
        stream->written += (size_t)MAX(count, 0);
    }
    const bool has_moved = stream->written > before;
    if (stream->written > out->length / 2) {
        out->length -= stream->written;
        memmove(out->data, out->data + stream->written, out->length);
        stream->written = 0;
    }
    if (!out->length)
        empty(out);
    return has_moved;
}

void stream_destroy(struct stream *stream)
{
    if (stream->tls)
        gnutls_deinit(stream->tls);
    snapshot_release(stream->certificate);
    if (stream->websocket)
        wslay_event_context_free(stream->websocket);
    upgrade_close(&stream->connection);
    buffer_free(&stream->text);
    buffer_free(&stream->out);
    free(stream);
}
