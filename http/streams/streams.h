/* Connections that stay open: WebSockets, and plain TCP with the HTTP server's TLS if it has any.
 *
 * All of them belong to one thread, which loops over streams_wait(), streams_read() and
 * streams_flush(). Sending only appends to a buffer, so many small sends share a system call, and a
 * slow reader holds nobody up. A reader that falls too far behind is dropped. */
#pragma once

#include "http/http.h"
#include "http/streams/upgrade.h"

struct streams;
struct stream;

/* `owner` is what stream_set_owner() was given. */
struct stream_handler {
    void *context;
    /* A TCP connection has come. The handler sets its owner, or ends it. */
    void (*accept)(void *context, struct stream *stream, const struct address *address);
    /* `ends_message` is for the last piece of a WebSocket message, and for a TCP piece that ends a
     * line. */
    void (*receive)(void *owner, struct span bytes, bool ends_message);
    /* The other side of a TCP connection will send no more, but may still read. */
    void (*end_of_input)(void *owner);
    /* The stream is gone. This is not called after stream_end(). */
    void (*closed)(void *owner);
};

struct problem streams_open(struct http *http, const struct stream_handler *handler,
                            struct streams **streams);
/* Sends what it can without waiting, and closes all. Call it before http_stop(). */
void streams_stop(struct streams *streams);
void streams_close(struct streams *streams);

/* Accepts TCP connections too. If `*port` is 0, it is set to the one that the kernel chose. */
struct problem streams_listen(struct streams *streams, const char *setting, const char *host,
                              uint16_t *port);

/* Takes the connection over. A text stream joins what is sent between two flushes into one message.
 * A binary one sends each piece as a message, and is flushed without delay. */
struct stream *streams_adopt(struct streams *streams, struct upgrade upgrade, bool is_binary);

/* Waits until a connection is ready, streams_wake() is called, or the time is over. */
void streams_wait(struct streams *streams, int64_t milliseconds);
/* Any thread. */
void streams_wake(struct streams *streams);
/* Calls the handler for what has arrived. */
void streams_read(struct streams *streams, int64_t steady);
/* Writes what was sent. Under load it waits a little, so that more is joined. Returns the
 * milliseconds until it should be called again. */
int64_t streams_flush(struct streams *streams, int64_t steady);

void stream_set_owner(struct stream *stream, void *owner);
void stream_send(struct stream *stream, struct span bytes);
/* Closes the stream after what was sent. The caller must not use it again. */
void stream_end(struct stream *stream);
