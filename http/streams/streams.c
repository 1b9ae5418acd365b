/* Streams are freed only in streams_flush(), so none disappears under a handler. */
#include "base/os/socket_address.h"
#include "http/connections/listener.h"
#include "http/streams/stream.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* How long a reader may take nothing, once the kernel's buffers are full. */
#define STALL_TIME (5 * SECOND)
#define CLOSING_TIME (2 * SECOND)
#define PING_INTERVAL (25 * SECOND) /* below the idle limit of common proxies */

enum {
    MAX_EVENTS = 256,
    MAX_BACKLOG = 4 * 1024 * 1024,
    MAX_BINARY_BACKLOG = 64 * 1024 * 1024,
    SOCKET_BUFFER = 256 * 1024,
    KEEPALIVE_SECONDS = 60,
    MAX_FLUSH_PAUSE = 25, /* milliseconds */
};

struct streams {
    struct http *http;
    struct stream_handler handler;
    int poller;
    int wake;
    int listener;
    bool is_listener_paused;
    int64_t now;
    struct epoll_event events[MAX_EVENTS];
    size_t event_count;
    struct list all;
    struct list unsent[2]; /* the text streams and the binary ones */
    int64_t next_text_flush;
    int64_t next_sweep;
    int64_t next_ping;
};

static void watch(const struct streams *streams, int operation, int socket, uint32_t events,
                  void *what)
{
    epoll_ctl(streams->poller, operation, socket, &(struct epoll_event){events, {what}});
}

struct problem streams_open(struct http *http, const struct stream_handler *handler,
                            struct streams **opened)
{
    struct streams *streams = *opened = memory_alloc(1, sizeof *streams);
    streams->http = http;
    streams->handler = *handler;
    streams->poller = epoll_create1(EPOLL_CLOEXEC);
    streams->wake = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    streams->listener = -1;
    if (streams->poller < 0 || streams->wake < 0)
        return problem_of(PROBLEM_UNAVAILABLE, "cannot wait for connections: %s", strerror(errno));
    watch(streams, EPOLL_CTL_ADD, streams->wake, EPOLLIN, &streams->wake);
    return NO_PROBLEM;
}

struct problem streams_listen(struct streams *streams, const char *setting, const char *host,
                              uint16_t *port)
{
    TRY(listener_open(setting, host, port, &streams->listener));
    watch(streams, EPOLL_CTL_ADD, streams->listener, EPOLLIN, &streams->listener);
    return NO_PROBLEM;
}

static void mark_unsent(struct stream *stream)
{
    struct list *unsent = &stream->streams->unsent[stream->is_binary];
    if (!list_holds(unsent, &stream->in_unsent))
        list_append(unsent, &stream->in_unsent);
}

static struct stream *add_stream(struct streams *streams, struct upgrade connection)
{
    const int socket = connection.socket;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BUFFER}, sizeof(int));
    setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &(int){KEEPALIVE_SECONDS}, sizeof(int));
    setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &(int){2 * KEEPALIVE_SECONDS * SECOND},
               sizeof(int));
    struct stream *stream = memory_alloc(1, sizeof *stream);
    *stream = (struct stream){streams, &streams->handler, .connection = connection,
                              .events = EPOLLIN | EPOLLOUT};
    list_append(&streams->all, &stream->in_all);
    /* It is writable at once, and so is read at once, which takes what arrived early. */
    watch(streams, EPOLL_CTL_ADD, socket, stream->events, stream);
    return stream;
}

struct stream *streams_adopt(struct streams *streams, struct upgrade upgrade, bool is_binary)
{
    struct stream *stream = add_stream(streams, upgrade);
    stream->is_binary = is_binary;
    stream_start_websocket(stream);
    return stream;
}

static void accept_one(struct streams *streams)
{
    struct sockaddr_storage from;
    const int socket = accept4(streams->listener, (struct sockaddr *)&from,
                               &(socklen_t){sizeof from}, SOCK_NONBLOCK | SOCK_CLOEXEC);
    /* Without a free descriptor, the listener would stay ready and keep this thread busy. */
    streams->is_listener_paused = socket < 0 && (errno == EMFILE || errno == ENFILE);
    if (streams->is_listener_paused)
        watch(streams, EPOLL_CTL_MOD, streams->listener, 0, &streams->listener);
    if (socket < 0)
        return;
    struct stream *stream = add_stream(streams, (struct upgrade){socket});
    const struct certificate *certificate = http_hold_certificate(streams->http);
    if (certificate)
        stream_start_tls(stream, certificate);
    const struct address address = address_of_socket((struct sockaddr *)&from);
    streams->handler.accept(streams->handler.context, stream, &address);
    /* One that is refused is not worth a handshake. */
    stream->is_broken |= !stream->owner && stream->tls;
}

void streams_wait(struct streams *streams, int64_t milliseconds)
{
    const int count = epoll_wait(streams->poller, streams->events, MAX_EVENTS, (int)milliseconds);
    streams->event_count = (size_t)MAX(count, 0);
}

void streams_wake(struct streams *streams)
{
    eventfd_write(streams->wake, 1);
}

static void update_events(struct stream *stream, bool wants_output)
{
    const uint32_t events =
        (stream->has_no_more_input ? 0 : EPOLLIN) | (wants_output ? EPOLLOUT : 0);
    if (events != stream->events)
        watch(stream->streams, EPOLL_CTL_MOD, stream->connection.socket, events, stream);
    stream->events = events;
}

void streams_read(struct streams *streams, int64_t steady)
{
    streams->now = steady;
    for (size_t i = 0; i < streams->event_count; i++) {
        const struct epoll_event *event = &streams->events[i];
        if (event->data.ptr == &streams->wake) {
            eventfd_read(streams->wake, &(eventfd_t){0});
        } else if (event->data.ptr == &streams->listener) {
            accept_one(streams);
        } else {
            struct stream *stream = event->data.ptr;
            stream->is_broken |= stream->has_no_more_input && event->events & (EPOLLHUP | EPOLLERR);
            stream_read(stream);
            stream->is_broken |= stream->websocket && !stream->is_binary &&
                                 stream_backlog(stream) > 2 * MAX_BACKLOG; /* of answers to pings */
            update_events(stream, false);
            if (stream_backlog(stream) || stream->is_broken || stream->has_no_more_input ||
                stream->is_shaking_hands)
                mark_unsent(stream);
        }
    }
    streams->event_count = 0;
}

static void close_stream(struct stream *stream)
{
    struct streams *streams = stream->streams;
    if (stream->owner)
        streams->handler.closed(stream->owner);
    list_remove(&streams->all, &stream->in_all);
    list_remove(&streams->unsent[stream->is_binary], &stream->in_unsent);
    watch(streams, EPOLL_CTL_DEL, stream->connection.socket, 0, NULL);
    stream_destroy(stream);
}

/* An ended stream goes on reading until the other side closes too. Closing with unread input would
 * reset the connection, and the last message could be lost. */
static void flush(struct stream *stream)
{
    const int64_t now = stream->streams->now;
    const bool has_moved = !stream->is_broken && stream_write(stream);
    const size_t backlog = stream_backlog(stream);
    stream->stalled_since = !backlog                              ? 0
                            : has_moved || !stream->stalled_since ? now
                                                                  : stream->stalled_since;
    if (stream->ended_at && !backlog && !stream->is_shut) {
        if (stream->tls && !stream->is_shaking_hands)
            gnutls_bye(stream->tls, GNUTLS_SHUT_WR);
        shutdown(stream->connection.socket, SHUT_WR);
        stream->is_shut = true;
    }
    if (stream->is_broken || (stream->has_no_more_input && (stream->is_shut || stream->websocket)))
        close_stream(stream);
    else
        update_events(stream, stream->is_shaking_hands ? gnutls_record_get_direction(stream->tls)
                                                       : backlog > 0);
}

static void flush_list(struct list *unsent)
{
    while (unsent->first)
        flush(CONTAINER_OF(list_take_first(unsent), struct stream, in_unsent));
}

static void sweep(struct streams *streams)
{
    const int64_t now = streams->now;
    const bool pings = now >= streams->next_ping;
    streams->next_sweep = now + SECOND;
    streams->next_ping = pings ? now + PING_INTERVAL : streams->next_ping;
    if (streams->is_listener_paused)
        watch(streams, EPOLL_CTL_MOD, streams->listener, EPOLLIN, &streams->listener);
    LIST_EACH (link, &streams->all) {
        struct stream *stream = CONTAINER_OF(link, struct stream, in_all);
        stream->is_broken |=
            (stream->stalled_since && now - stream->stalled_since > STALL_TIME) ||
            (stream->ended_at && !stream->stalled_since && now - stream->ended_at > CLOSING_TIME);
        if (pings && stream->websocket && stream->owner)
            stream_queue_ping(stream);
        if (stream->is_broken || stream_backlog(stream))
            mark_unsent(stream);
    }
}

/* After a flush of the text streams, the next one waits twice as long as that took. So writing
 * takes a third of the thread's time, until the pause is at its limit. */
int64_t streams_flush(struct streams *streams, int64_t steady)
{
    streams->now = steady;
    if (steady >= streams->next_sweep)
        sweep(streams);
    flush_list(&streams->unsent[true]);
    if (steady >= streams->next_text_flush && streams->unsent[false].first) {
        const int64_t start = clock_now(&system_clock).steady;
        flush_list(&streams->unsent[false]);
        const int64_t duration = clock_now(&system_clock).steady - start;
        streams->next_text_flush = steady + duration + MIN(2 * duration, MAX_FLUSH_PAUSE);
    }
    return streams->unsent[false].first ? MAX(streams->next_text_flush - steady, 0) : SECOND;
}

void stream_set_owner(struct stream *stream, void *owner)
{
    stream->owner = owner;
}

void stream_send(struct stream *stream, struct span bytes)
{
    stream->is_broken |=
        stream_backlog(stream) > (stream->is_binary ? MAX_BINARY_BACKLOG : MAX_BACKLOG);
    if (!stream->is_broken)
        stream_queue(stream, bytes);
    mark_unsent(stream);
}

void stream_end(struct stream *stream)
{
    stream->owner = NULL;
    stream->ended_at = MAX(stream->streams->now, 1);
    if (stream->websocket)
        stream_queue_close(stream);
    mark_unsent(stream);
}

void streams_stop(struct streams *streams)
{
    while (streams->all.first) {
        struct stream *stream = CONTAINER_OF(streams->all.first, struct stream, in_all);
        stream_write(stream);
        close_stream(stream);
    }
    if (streams->listener >= 0)
        close(streams->listener);
    streams->listener = -1;
}

void streams_close(struct streams *streams)
{
    if (!streams)
        return;
    streams_stop(streams);
    close(streams->poller);
    close(streams->wake);
    free(streams);
}
