/* Each network thread drives a libmicrohttpd daemon of its own, on a copy of one listening socket.
 * Unlike with the library's thread pool, a thread can then wind its daemon down without a race,
 * and do work of its own between two waits. */
#include "http/connections/handshakes.h"
#include "http/connections/listener.h"
#include "http/connections/tls.h"
#include "http/exchange.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SILENT_SECONDS = 30,
    DRAIN_SECONDS = 10,
    MAX_FILES = 1024 * 1024,
    CLOSING_AT_ONCE = 32,
    SPARE_FILES = 256,
    CONNECTION_MEMORY = 16 * 1024, /* bounds the headers */
    WAIT_MILLISECONDS = 100,
    SHORT_WAIT_MILLISECONDS = 2,
};

struct network_thread {
    struct http *http;
    struct MHD_Daemon *daemon;
    struct exchanges exchanges;
    struct handshakes handshakes;
    pthread_t thread;
};

struct http {
    const struct log *log;
    struct certificate *_Atomic certificate; /* or NULL */
    int listener;
    struct buffer url;
    ARRAY_OF(struct network_thread) started;
    size_t thread_count; /* that `started` has room for */
    atomic_bool stopping;
    struct connection_limits limits;
};

/* Raises the process's limit on open files as far as it may. */
static int64_t connections_by_files(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    const struct rlimit raised = {MIN(files.rlim_max, MAX_FILES), files.rlim_max};
    if (raised.rlim_cur > files.rlim_cur && setrlimit(RLIMIT_NOFILE, &raised) == 0)
        files = raised;
    /* A connection that downloads holds a second file. */
    return (int64_t)MIN(files.rlim_cur - MIN(files.rlim_cur / 2, SPARE_FILES), MAX_FILES) / 2;
}

struct problem http_open(const struct settings *settings, const struct log *log,
                         struct http **opened)
{
    const char *host = settings->server.listen.host;
    int listener;
    uint16_t port;
    TRY(listener_open(&settings->server.listen, &listener, &port));
    struct http *http = memory_alloc(1, sizeof *http);
    http->log = log;
    http->listener = listener;
    http->limits.max_by_files = connections_by_files();
    if (getrandom(&http->limits.seed, sizeof http->limits.seed, 0) < 0)
        abort();
    const struct problem problem = http_reload(http, settings);
    if (problem.code) {
        http_stop(http);
        http_close(http);
        return problem;
    }
    buffer_format(&http->url, strchr(host, ':') ? "%s://[%s]:%u" : "%s://%s:%u",
                  http->certificate ? "https" : "http", host, port);
    *opened = http;
    return NO_PROBLEM;
}

struct problem http_reload(struct http *http, const struct settings *settings)
{
    TRY(certificate_load(settings, http->log, &http->certificate));
    http->limits.settings = settings;
    return NO_PROBLEM;
}

struct http_stats http_stats(const struct http *http, struct arena *arena)
{
    const struct connection_limits *limits = &http->limits;
    const struct certificate *certificate = http->certificate;
    struct http_stats figures = {.connections = limits->connections,
                                 .connection_limit = connection_limits_max(limits),
                                 .body_bytes = limits->body_bytes,
                                 .reply_bytes = limits->reply_bytes,
                                 .certificate_expires = certificate ? certificate->expires : 0};
    for (size_t i = 0; i < HTTP_CUTS; i++)
        figures.cuts[i] = limits->cuts[i];
    for (size_t i = 0; i < http->thread_count; i++)
        counts_gather(&http->started.items[i].exchanges.counts, arena, &figures);
    return figures;
}

const char *http_url(const struct http *http)
{
    return http->url.data;
}

/* Waits for the network, or for another thread to resume a request. */
static void wait_for_any(struct network_thread *thread, int milliseconds)
{
    MHD_UNSIGNED_LONG_LONG due;
    if (MHD_get_timeout(thread->daemon, &due) == MHD_YES && due == 0)
        milliseconds = 0;
    struct pollfd sources[] = {
        {thread->exchanges.wake, POLLIN, 0},
        {MHD_get_daemon_info(thread->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN, 0},
        {thread->handshakes.poller, POLLIN, 0},
    };
    if (poll(sources, COUNT_OF(sources), milliseconds) > 0 && sources[0].revents) {
        eventfd_read(sources[0].fd, &(eventfd_t){0});
        thread->exchanges.woken = false;
    }
}

static void turn(struct network_thread *thread, bool briefly)
{
    struct lingering *linger = &thread->exchanges.linger;
    const int milliseconds = briefly || linger->count ? SHORT_WAIT_MILLISECONDS : WAIT_MILLISECONDS;
    const bool any_suspended = thread->exchanges.suspended || thread->handshakes.suspended.first;
    if (any_suspended)
        wait_for_any(thread, milliseconds);
    handshakes_resume(&thread->handshakes, thread->exchanges.closed);
    MHD_run_wait(thread->daemon, any_suspended ? 0 : milliseconds);
    const int64_t now = clock_now(&system_clock).steady;
    if (!thread->exchanges.closed)
        handshakes_suspend(&thread->handshakes, now, now - SILENT_SECONDS * SECOND);
    linger_drain(linger);
    watch_sweep(&thread->exchanges.watch, now);
}

static void *serve(void *context)
{
    struct network_thread *thread = context;
    struct exchanges *exchanges = &thread->exchanges;
    while (!thread->http->stopping)
        turn(thread, false);

    exchanges->draining = true;
    turn(thread, true);
    close(MHD_quiesce_daemon(thread->daemon));
    const int64_t deadline = clock_now(&system_clock).steady + DRAIN_SECONDS * SECOND;
    do
        turn(thread, true);
    while (exchanges->under_way && clock_now(&system_clock).steady < deadline);

    /* Stopping a daemon that has a suspended connection would abort the process. */
    exchanges->closed = true;
    while (exchanges->suspended || thread->handshakes.suspended.first)
        turn(thread, true);
    MHD_stop_daemon(thread->daemon);
    handshakes_close(&thread->handshakes);
    linger_close(&exchanges->linger);
    return NULL;
}

/* The path must be split before it is decoded, or a name could not hold a slash. */
static size_t keep_escapes(void *context, struct MHD_Connection *connection, char *text)
{
    (void)context;
    (void)connection;
    return strlen(text);
}

static size_t thread_count(const struct settings *settings)
{
    if (settings->server.threads)
        return (size_t)settings->server.threads;
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)MAX(CPU_COUNT(&cores), 1) : 1;
}

static void note_connection(void *context, struct MHD_Connection *connection, void **watched,
                            enum MHD_ConnectionNotificationCode event)
{
    struct network_thread *thread = context;
    struct watch *watch = &thread->exchanges.watch;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        handshakes_remove(&thread->handshakes, connection);
        watch_remove(watch, *watched);
        return;
    }
    const struct certificate *certificate = thread->http->certificate;
    if (certificate) {
        certificate_offer(
            certificate,
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session);
        handshakes_add(&thread->handshakes, connection);
    }
    const struct address address = address_of_socket(
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
    *watched = watch_add(
        watch, MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        &address);
}

static struct MHD_Daemon *start_daemon(struct network_thread *thread)
{
    const struct http *http = thread->http;
    struct exchanges *exchanges = &thread->exchanges;
    const int copy = fcntl(http->listener, F_DUPFD_CLOEXEC, 0);
    exchanges->wake = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (copy < 0 || exchanges->wake < 0 || !handshakes_open(&thread->handshakes))
        return NULL;
    /* The gate keeps the limit. The daemon must still accept, or nobody could take a place. */
    const unsigned connections = (unsigned)http->limits.max_by_files + CLOSING_AT_ONCE;
    /* clang-format off */
    return MHD_start_daemon(MHD_USE_EPOLL | MHD_USE_TURBO | MHD_ALLOW_SUSPEND_RESUME |
                                (http->certificate ? MHD_USE_TLS : 0),
                            0, NULL, NULL, exchange_advance, exchanges,
                            MHD_OPTION_LISTEN_SOCKET, copy,
                            MHD_OPTION_NOTIFY_CONNECTION, note_connection, thread,
                            MHD_OPTION_NOTIFY_COMPLETED, exchange_end, exchanges,
                            MHD_OPTION_UNESCAPE_CALLBACK, keep_escapes, NULL,
                            MHD_OPTION_CONNECTION_LIMIT, connections,
                            MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)SILENT_SECONDS,
                            MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY,
                            http->certificate ? MHD_OPTION_HTTPS_PRIORITIES : MHD_OPTION_END,
                                TLS_PRIORITIES,
                            MHD_OPTION_HTTPS_CERT_CALLBACK, certificate_decline,
                            MHD_OPTION_END);
    /* clang-format on */
}

struct problem http_serve(struct http *http, const struct http_handler *handler)
{
    const size_t count = http->thread_count = thread_count(http->limits.settings);
    http->started.items = memory_alloc(count, sizeof *http->started.items);
    for (; http->started.count < count; http->started.count++) {
        struct network_thread *thread = &http->started.items[http->started.count];
        thread->http = http;
        thread->exchanges.clock = http->log->clock;
        thread->exchanges.handler = *handler;
        thread->exchanges.watch.limits = &http->limits;
        watch_sweep(&thread->exchanges.watch, clock_now(&system_clock).steady);
        thread->daemon = start_daemon(thread);
        if (!thread->daemon)
            return problem_of(PROBLEM_UNAVAILABLE, "cannot start network thread %zu of %zu",
                              http->started.count + 1, count);
        if (pthread_create(&thread->thread, NULL, serve, thread) != 0)
            abort();
        pthread_setname_np(thread->thread, "muster-network");
    }
    return NO_PROBLEM;
}

void http_stop(struct http *http)
{
    if (!http)
        return;
    close(http->listener);
    http->stopping = true;
    for (size_t i = 0; i < http->started.count; i++)
        pthread_join(http->started.items[i].thread, NULL);
}

void http_close(struct http *http)
{
    if (!http)
        return;
    for (size_t i = 0; i < http->started.count; i++)
        close(http->started.items[i].exchanges.wake);
    free(http->started.items);
    certificate_free(http->certificate);
    buffer_free(&http->url);
    free(http);
}
