/* Sends streams of requests to a loopback port on a schedule, whether or not earlier ones were
 * answered, which wrk cannot do. Each stream goes through its peers in order.
 *
 *     paced PORT (FILE PEERS COUNT RATE CONNECTIONS)...
 *
 * requests.js describes the format of FILE. For each reply, three floats go to standard output: the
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
    MAX_IDLE_SECONDS = 10, /* then reconnect, well before the server would time out */
    MAX_SILENCE_SECONDS = 60,
};

struct paced_connection {
    struct paced_stream *stream;
    int socket; /* 0 while it is closed */
    double due; /* of the current request, in seconds since the start */
    double idle_since;
    bool busy;
    struct buffer reply;
};

struct paced_stream {
    struct span expected; /* text that every reply must contain */
    ARRAY_OF(struct span) templates;
    int64_t peers;
    int64_t count;
    int64_t rate; /* requests per second */
    int64_t sent;
    ARRAY_OF(struct paced_connection *) idle; /* a stack, so the most recently used is reused */
};

struct paced_run {
    struct arena arena;
    ARRAY_OF(struct paced_stream) streams;
    struct sockaddr_in server;
    int epoll;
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

static int64_t parse_positive(const char *text)
{
    int64_t number;
    if (!span_to_integer(span_of(text), &number) || number < 1)
        fail("not a positive number", text);
    return number;
}

static void open_stream(struct paced_run *run, struct paced_stream *stream, char **arguments)
{
    struct span rest;
    if (file_read(&run->arena, arguments[0], SIZE_MAX / 4, &rest).code ||
        !span_split(&rest, '\f', &stream->expected))
        fail("cannot read", arguments[0]);
    for (struct span template; span_split(&rest, '\f', &template);)
        *ARENA_PUSH(&run->arena, stream->templates) = template;
    if (!stream->templates.count)
        fail("no request in", arguments[0]);
    stream->peers = parse_positive(arguments[1]);
    stream->count = parse_positive(arguments[2]);
    stream->rate = parse_positive(arguments[3]);
    for (int64_t left = parse_positive(arguments[4]); left; left--) {
        struct paced_connection *connection = arena_alloc(&run->arena, 1, sizeof *connection);
        connection->stream = stream;
        *ARENA_PUSH(&run->arena, stream->idle) = connection;
    }
    run->unanswered += stream->count;
}

static void expand_template(struct buffer *out, struct span template, long peer)
{
    const long address = peer * 2654435761 % (223L << 24) + (1 << 24);
    out->length = 0;
    for (struct span piece; span_split(&template, '$', &piece);) {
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

static void disconnect(struct paced_connection *connection)
{
    if (connection->socket)
        close(connection->socket);
    connection->socket = 0;
}

static void reconnect(const struct paced_run *run, struct paced_connection *connection)
{
    disconnect(connection);
    connection->socket = socket(AF_INET, SOCK_STREAM, 0);
    if (connection->socket < 0 ||
        connect(connection->socket, (const struct sockaddr *)&run->server, sizeof run->server) != 0)
        fail("cannot connect", file_problem("reach", "the server").detail);
    epoll_ctl(run->epoll, EPOLL_CTL_ADD, connection->socket,
              &(struct epoll_event){EPOLLIN, {.ptr = connection}});
}

/* Sends the requests that are due, while there are idle connections. Returns the seconds until the
 * next is due. */
static double send_due(struct paced_run *run, struct paced_stream *stream)
{
    while (stream->sent < stream->count && stream->idle.count) {
        const double now = seconds_since(run->start);
        const double due = (double)stream->sent / (double)stream->rate;
        if (due > now)
            return due - now;
        struct paced_connection *connection = stream->idle.items[--stream->idle.count];
        if (!connection->socket || now - connection->idle_since > MAX_IDLE_SECONDS)
            reconnect(run, connection);
        connection->due = due;
        connection->busy = true;
        const long peer = stream->sent++ % stream->peers;
        expand_template(&run->request,
                        stream->templates.items[(size_t)peer % stream->templates.count], peer);
        if (send(connection->socket, run->request.data, run->request.length, MSG_NOSIGNAL) < 0)
            fail("cannot send", buffer_text(&run->request));
    }
    return MAX_SILENCE_SECONDS;
}

static bool is_complete(struct buffer *reply)
{
    const char *text = buffer_text(reply);
    const char *body = strstr(text, "\r\n\r\n");
    const char *length = strcasestr(text, "Content-Length:");
    return body && length &&
           text + reply->length >= body + 4 + strtol(strchr(length, ':') + 1, NULL, 10);
}

static void receive(struct paced_run *run, struct paced_connection *connection)
{
    struct paced_stream *stream = connection->stream;
    struct buffer *reply = &connection->reply;
    const ssize_t length = read(connection->socket, buffer_reserve(reply, READ_SIZE), READ_SIZE);
    if (length <= 0) {
        if (connection->busy)
            fail("the server hung up", buffer_text(reply));
        disconnect(connection);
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
        disconnect(connection);
    reply->length = 0;
    stream->idle.items[stream->idle.count++] = connection;
    run->unanswered--;
}

static void send_and_receive(struct paced_run *run)
{
    double wait = MAX_SILENCE_SECONDS;
    for (size_t i = 0; i < run->streams.count; i++) {
        const double until_due = send_due(run, &run->streams.items[i]);
        wait = MIN(wait, until_due);
    }
    /* epoll_wait() itself sleeps only in whole milliseconds. */
    const struct timespec time = {(time_t)wait, (long)((wait - (double)(time_t)wait) * 1e9)};
    ppoll(&(struct pollfd){run->epoll, POLLIN, 0}, 1, &time, NULL);
    struct epoll_event events[64];
    const int ready = epoll_wait(run->epoll, events, COUNT_OF(events), 0);
    if (!ready && wait >= MAX_SILENCE_SECONDS)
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
    struct paced_run run = {
        .server = {AF_INET,
                   htons((uint16_t)parse_positive(arguments[1])),
                   {htonl(INADDR_LOOPBACK)}},
        .epoll = epoll_create1(0),
        .streams.count = (size_t)(count - 2) / STREAM_ARGUMENTS,
    };
    run.streams.items = arena_alloc(&run.arena, run.streams.count, sizeof *run.streams.items);
    for (size_t i = 0; i < run.streams.count; i++)
        open_stream(&run, &run.streams.items[i], arguments + 2 + i * STREAM_ARGUMENTS);
    run.start = seconds_since(0);
    while (run.unanswered)
        send_and_receive(&run);
    return 0;
}
