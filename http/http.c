/* The network threads. Each runs its own libmicrohttpd daemon instead of using the library's thread
 * pool, so that it can check deadlines between two waits, and stop its daemon without a race. */
#include "base/os/socket_address.h"
#include "base/types/networks.h"
#include "http/connections/handshakes.h"
#include "http/connections/listener.h"
#include "http/connections/tls.h"
#include "http/exchange.h"

#include <assert.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    IDLE_SECONDS = 30,
    DRAIN_MILLISECONDS = 500, /* nobody listens meanwhile, so a restart must not take longer */
    CLOSING_AT_ONCE = 32,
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
    bool uses_tls;
    bool allows_upgrades;
    struct snapshot_slot certificate;
    int listener;
    struct buffer url;
    ARRAY_OF(struct network_thread) started;
    size_t thread_count; /* the capacity of `started` */
    atomic_bool stopping;
    _Atomic int64_t patience; /* see http_drain() */
    struct connection_limits limits;
    struct body_pool request_bodies;
    struct body_pool reply_bodies;
};

static size_t core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)MAX(CPU_COUNT(&cores), 1) : 1;
}

struct problem http_open(const struct http_options *options, const struct log *log,
                         struct http **opened)
{
    int listener;
    uint16_t port = options->port;
    TRY(listener_open("server.listen", options->host, &port, &listener));
    struct http *http = memory_alloc(1, sizeof *http);
    http->log = log;
    http->listener = listener;
    http->uses_tls = options->certificate != NULL;
    http->allows_upgrades = options->allows_upgrades;
    http->thread_count = options->threads ? options->threads : core_count();
    http->started.items = memory_alloc(http->thread_count, sizeof *http->started.items);
    snapshot_slot_init(&http->certificate);
    connection_limits_init(&http->limits);
    const struct problem problem = http_reload(http, options);
    if (problem.code) {
        http_stop(http);
        http_close(http);
        return problem;
    }
    buffer_format(&http->url, strchr(options->host, ':') ? "%s://[%s]:%u" : "%s://%s:%u",
                  http->uses_tls ? "https" : "http", options->host, port);
    *opened = http;
    return NO_PROBLEM;
}

struct problem http_reload(struct http *http, const struct http_options *options)
{
    assert(http->uses_tls == (options->certificate != NULL));
    TRY(certificate_load(options, http->log, &http->certificate));
    connection_limits_configure(&http->limits, options);
    return NO_PROBLEM;
}

const struct certificate *http_hold_certificate(struct http *http)
{
    return http->uses_tls ? snapshot_hold(&http->certificate) : NULL;
}

struct http_stats http_stats(struct http *http, struct arena *arena)
{
    const struct connection_limits *limits = &http->limits;
    const struct certificate *certificate = http_hold_certificate(http);
    struct http_stats stats = {.connections = limits->connections,
                               .connection_limit = connection_limits_max(limits),
                               .body_bytes = http->request_bodies.total,
                               .reply_bytes = http->reply_bodies.total,
                               .certificate_expires = certificate ? certificate->expires : 0};
    snapshot_release(certificate);
    for (size_t i = 0; i < HTTP_CUTS; i++)
        stats.cuts[i] = limits->cuts[i];
    for (size_t i = 0; i < http->thread_count; i++)
        reply_counts_gather(&http->started.items[i].exchanges.reply_counts, arena, &stats);
    return stats;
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

static void run_once(struct network_thread *thread, bool briefly)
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
        handshakes_suspend(&thread->handshakes, now, now - IDLE_SECONDS * SECOND);
    linger_drain(linger);
    connection_set_sweep(&thread->exchanges.connections, now);
}

static void *serve(void *context)
{
    struct network_thread *thread = context;
    struct exchanges *exchanges = &thread->exchanges;
    while (!thread->http->stopping) {
        exchanges->draining = thread->http->patience > 0;
        run_once(thread, false);
    }

    exchanges->draining = true;
    run_once(thread, true);
    close(MHD_quiesce_daemon(thread->daemon));
    const int64_t patience = thread->http->patience;
    if (!patience)
        connection_set_cut_downloads(&exchanges->connections);
    const int64_t deadline = clock_now(&system_clock).steady + MAX(patience, DRAIN_MILLISECONDS);
    do
        run_once(thread, true);
    while (exchanges->in_progress && clock_now(&system_clock).steady < deadline);

    /* Stopping a daemon that has a suspended connection would abort the process. */
    exchanges->closed = true;
    while (exchanges->suspended || thread->handshakes.suspended.first)
        run_once(thread, true);
    run_once(thread, true); /* sends the replies of the requests that were resumed last */
    MHD_stop_daemon(thread->daemon);
    handshakes_close(&thread->handshakes);
    linger_close(&exchanges->linger);
    spares_free(&exchanges->spares);
    return NULL;
}

/* Leaves percent escapes alone. The router splits a path before it decodes the parts, so that a
 * name may contain a slash. */
static size_t keep_escapes(void *context, struct MHD_Connection *connection, char *text)
{
    (void)context;
    (void)connection;
    return strlen(text);
}

static void on_connection(void *context, struct MHD_Connection *handle, void **socket_context,
                          enum MHD_ConnectionNotificationCode event)
{
    struct network_thread *thread = context;
    struct connection_set *set = &thread->exchanges.connections;
    struct connection *connection = *socket_context;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        handshakes_remove(&thread->handshakes, handle);
        /* A head that was refused as too large may still be arriving. */
        if (connection->in_head && !connection->released)
            linger_hold(&thread->exchanges.linger, connection->socket,
                        network_wide(&connection->address));
        connection_remove(set, connection);
        return;
    }
    const struct certificate *certificate = http_hold_certificate(thread->http);
    if (certificate) {
        certificate_offer(
            certificate,
            MHD_get_connection_info(handle, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session);
        handshakes_add(&thread->handshakes, handle);
    }
    const struct address address = address_of_socket(
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
    *socket_context = connection_add(
        set, MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        &address, certificate);
}

static struct MHD_Daemon *start_daemon(struct network_thread *thread)
{
    const struct http *http = thread->http;
    struct exchanges *exchanges = &thread->exchanges;
    const int copy = fcntl(http->listener, F_DUPFD_CLOEXEC, 0);
    exchanges->wake = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (copy < 0 || exchanges->wake < 0 || !handshakes_open(&thread->handshakes))
        return NULL;
    /* connection_add() enforces the limit. The daemon must accept a few more connections than that,
     * so that a new one can replace one that has stalled. */
    const unsigned connections = (unsigned)http->limits.max_by_files + CLOSING_AT_ONCE;
    /* clang-format off */
    return MHD_start_daemon(MHD_USE_EPOLL | MHD_USE_TURBO | MHD_ALLOW_SUSPEND_RESUME |
                                (http->allows_upgrades ? MHD_ALLOW_UPGRADE : 0) |
                                (http->uses_tls ? MHD_USE_TLS : 0),
                            0, NULL, NULL, exchange_advance, exchanges,
                            MHD_OPTION_LISTEN_SOCKET, copy,
                            MHD_OPTION_NOTIFY_CONNECTION, on_connection, thread,
                            MHD_OPTION_URI_LOG_CALLBACK, exchange_begin, exchanges,
                            MHD_OPTION_NOTIFY_COMPLETED, exchange_end, exchanges,
                            MHD_OPTION_UNESCAPE_CALLBACK, keep_escapes, NULL,
                            MHD_OPTION_CONNECTION_LIMIT, connections,
                            MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
                            MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_POOL_SIZE,
                            http->uses_tls ? MHD_OPTION_HTTPS_PRIORITIES : MHD_OPTION_END,
                                TLS_PRIORITIES,
                            MHD_OPTION_HTTPS_CERT_CALLBACK, certificate_decline,
                            MHD_OPTION_END);
    /* clang-format on */
}

struct problem http_serve(struct http *http, const struct http_handler *handler)
{
    const size_t count = http->thread_count;
    http->limits.handler = *handler;
    for (; http->started.count < count; http->started.count++) {
        struct network_thread *thread = &http->started.items[http->started.count];
        thread->http = http;
        thread->exchanges.clock = http->log->clock;
        thread->exchanges.handler = *handler;
        thread->exchanges.request_bodies = &http->request_bodies;
        thread->exchanges.reply_bodies = &http->reply_bodies;
        thread->exchanges.connections.limits = &http->limits;
        connection_set_sweep(&thread->exchanges.connections, clock_now(&system_clock).steady);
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

void http_drain(struct http *http, int64_t patience)
{
    http->patience = patience;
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
    snapshot_slot_free(&http->certificate);
    connection_limits_free(&http->limits);
    buffer_free(&http->url);
    free(http);
}
