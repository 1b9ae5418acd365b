/* Sends streams of requests to a loopback port on a schedule, whether or not earlier ones were
 * answered, which wrk cannot do. Each stream goes through its peers in order.
 *
 *     paced PORT (FILE PEERS COUNT RATE CONNECTIONS)...
 *
 * FILE is as requests.js describes it. For each reply, three floats go to standard output: the
 * stream's number, when the request was due, and how long after that the reply was complete, in
 * seconds. The first wrong reply ends the run with status 1. */
#include "base/buffer.h"
#include "base/clock.h"
#include "base/os/file.h"

#include <arpa/inet.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
    STREAM_ARGUMENTS = 5,
    READ_SIZE = 16 * 1024,
    LONGEST_IDLE = 10, /* seconds: well before the server hangs up */
    LONGEST_SILENCE = 60,
};

struct connection {
    struct stream *stream;
    int socket; /* 0 while it is closed */
    double due;
    double idle_since;
    bool busy;
    struct buffer reply;
};

struct stream {
    struct span expected;
    ARRAY_OF(struct span) forms;
    int64_t peers;
    int64_t count;
    int64_t rate;
    int64_t sent;
    ARRAY_OF(struct connection *) idle; /* the last was used last */
};

struct run {
    struct arena arena;
    ARRAY_OF(struct stream) streams;
    struct sockaddr_in server;
    int poller;
    double start;
    int64_t unanswered;
    struct buffer request;
};

_Noreturn static void fail(const char *what, const char *detail)
{
    fprintf(stderr, "paced: %s: %.600s\n", what, detail);
    exit(1);
}

static double seconds_since(double start)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9 - start;
}

static int64_t positive(const char *text)
{
    int64_t number;
    if (!span_to_integer(span_of(text), &number) || number < 1)
        fail("not a positive number", text);
    return number;
}

static void open_stream(struct run *run, struct stream *stream, char **arguments)
{
    struct span rest;
    if (file_read(&run->arena, arguments[0], SIZE_MAX / 4, &rest).code ||
        !span_split(&rest, '\f', &stream->expected))
        fail("cannot read", arguments[0]);
    for (struct span form; span_split(&rest, '\f', &form);)
        *ARENA_PUSH(&run->arena, stream->forms) = form;
    if (!stream->forms.count)
        fail("no request in", arguments[0]);
    stream->peers = positive(arguments[1]);
    stream->count = positive(arguments[2]);
    stream->rate = positive(arguments[3]);
    for (int64_t left = positive(arguments[4]); left; left--) {
        struct connection *connection = arena_alloc(&run->arena, 1, sizeof *connection);
        connection->stream = stream;
        *ARENA_PUSH(&run->arena, stream->idle) = connection;
    }
    run->unanswered += stream->count;
}

static void fill_in(struct buffer *out, struct span form, long peer)
{
    const long address = peer * 2654435761 % (223L << 24) + (1 << 24);
    out->length = 0;
    for (struct span piece; span_split(&form, '$', &piece);) {
        if (span_skip(&piece, "address"))
            buffer_format(out, "%ld.%ld.%ld.%ld", address >> 24, address >> 16 & 255,
                          address >> 8 & 255, address & 255);
        else if (span_skip(&piece, "peer_number"))
            buffer_format(out, "%012ld", peer);
        else if (span_skip(&piece, "port"))
            buffer_add_integer(out, 10000 + peer / 2 % 50000);
        else if (span_skip(&piece, "milliseconds"))
            buffer_add_integer(out, clock_now(&system_clock).wall);
        buffer_add(out, piece.data, piece.length);
    }
}

static void hang_up(struct connection *connection)
{
    if (connection->socket)
        close(connection->socket);
    connection->socket = 0;
}

static void reconnect(const struct run *run, struct connection *connection)
{
    hang_up(connection);
    connection->socket = socket(AF_INET, SOCK_STREAM, 0);
    if (connection->socket < 0 ||
        connect(connection->socket, (const struct sockaddr *)&run->server, sizeof run->server) != 0)
        fail("cannot connect", file_problem("reach", "the server").detail);
    epoll_ctl(run->poller, EPOLL_CTL_ADD, connection->socket,
              &(struct epoll_event){EPOLLIN, {.ptr = connection}});
}

/* Returns how long it is until the stream has more to send. */
static double send_due(struct run *run, struct stream *stream)
{
    while (stream->sent < stream->count && stream->idle.count) {
        const double now = seconds_since(run->start);
        const double due = (double)stream->sent / (double)stream->rate;
        if (due > now)
            return due - now;
        struct connection *connection = stream->idle.items[--stream->idle.count];
        if (!connection->socket || now - connection->idle_since > LONGEST_IDLE)
            reconnect(run, connection);
        connection->due = due;
        connection->busy = true;
        const long peer = stream->sent++ % stream->peers;
        fill_in(&run->request, stream->forms.items[(size_t)peer % stream->forms.count], peer);
        if (send(connection->socket, run->request.data, run->request.length, MSG_NOSIGNAL) < 0)
            fail("cannot send", buffer_text(&run->request));
    }
    return LONGEST_SILENCE;
}

static bool is_complete(struct buffer *reply)
{
    const char *text = buffer_text(reply);
    const char *body = strstr(text, "\r\n\r\n");
    const char *length = strstr(text, "Content-Length:");
    return body && length &&
           text + reply->length >= body + 4 + strtol(strchr(length, ':') + 1, NULL, 10);
}

static void receive(struct run *run, struct connection *connection)
{
    struct stream *stream = connection->stream;
    struct buffer *reply = &connection->reply;
    const ssize_t length = read(connection->socket, buffer_reserve(reply, READ_SIZE), READ_SIZE);
    if (length <= 0) {
        if (connection->busy)
            fail("the server hung up", buffer_text(reply));
        hang_up(connection);
        return;
    }
    reply->length += (size_t)length;
    if (!is_complete(reply))
        return;
    if (strncmp(reply->data, "HTTP/1.1 200 ", 13) != 0 ||
        !memmem(reply->data, reply->length, stream->expected.data, stream->expected.length))
        fail("a wrong reply", reply->data);
    connection->idle_since = seconds_since(run->start);
    connection->busy = false;
    const float record[] = {(float)(stream - run->streams.items), (float)connection->due,
                            (float)(connection->idle_since - connection->due)};
    fwrite(record, sizeof record, 1, stdout);
    if (strstr(reply->data, "Connection: close"))
        hang_up(connection);
    reply->length = 0;
    stream->idle.items[stream->idle.count++] = connection;
    run->unanswered--;
}

static void turn(struct run *run)
{
    double wait = LONGEST_SILENCE;
    for (size_t i = 0; i < run->streams.count; i++) {
        const double until_due = send_due(run, &run->streams.items[i]);
        wait = MIN(wait, until_due);
    }
    /* epoll_wait() itself sleeps only in whole milliseconds. */
    const struct timespec time = {(time_t)wait, (long)((wait - (double)(time_t)wait) * 1e9)};
    ppoll(&(struct pollfd){run->poller, POLLIN, 0}, 1, &time, NULL);
    struct epoll_event events[64];
    const int ready = epoll_wait(run->poller, events, COUNT_OF(events), 0);
    if (!ready && wait >= LONGEST_SILENCE)
        fail("the server is silent", "for a minute");
    for (int i = 0; i < ready; i++)
        receive(run, events[i].data.ptr);
}

int main(int count, char **arguments)
{
    if (count < 2 + STREAM_ARGUMENTS || (count - 2) % STREAM_ARGUMENTS)
        fail("usage", "paced PORT (FILE PEERS COUNT RATE CONNECTIONS)...");
    prctl(PR_SET_TIMERSLACK, 1);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    struct run run = {
        .server = {AF_INET, htons((uint16_t)positive(arguments[1])), {htonl(INADDR_LOOPBACK)}},
        .poller = epoll_create1(0),
        .streams.count = (size_t)(count - 2) / STREAM_ARGUMENTS,
    };
    run.streams.items = arena_alloc(&run.arena, run.streams.count, sizeof *run.streams.items);
    for (size_t i = 0; i < run.streams.count; i++)
        open_stream(&run, &run.streams.items[i], arguments + 2 + i * STREAM_ARGUMENTS);
    run.start = seconds_since(0);
    while (run.unanswered)
        turn(&run);
    return 0;
}
