/* Each network thread drives a libmicrohttpd daemon of its own, on a copy of one listening socket.
 * Unlike with the library's thread pool, a thread can then wind its daemon down without a race,
 * and do work of its own between two waits. */
#include "server/http/exchange.h"
#include "server/http/listener.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SILENT_SECONDS = 30,
    DRAIN_SECONDS = 10,
    MOST_CONNECTIONS = 16384,
    SPARE_FILES = 256,
    CONNECTION_MEMORY = 16 * 1024, /* bounds the headers */
    WAIT_MILLISECONDS = 100,
    SHORT_WAIT_MILLISECONDS = 2,
};

struct network_thread {
    struct http *http;
    struct MHD_Daemon *daemon;
    struct exchanges exchanges;
    pthread_t thread;
};

struct http {
    const struct settings *settings;
    const struct log *log;
    int listener;
    struct buffer url;
    ARRAY_OF(struct network_thread) started;
    atomic_bool stopping;
};

struct problem http_open(const struct settings *settings, const struct log *log,
                         struct http **opened)
{
    const char *host = settings->server.listen.host;
    int listener;
    uint16_t port;
    TRY(listener_open(&settings->server.listen, &listener, &port));
    struct http *http = memory_alloc(1, sizeof *http);
    http->settings = settings;
    http->log = log;
    http->listener = listener;
    buffer_format(&http->url, strchr(host, ':') ? "http://[%s]:%u" : "http://%s:%u", host, port);
    *opened = http;
    return NO_PROBLEM;
}

const char *http_url(const struct http *http)
{
    return http->url.data;
}

/* Waits for the network, or for another thread to resume a request. */
static void wait_for_either(const struct network_thread *thread, int milliseconds)
{
    MHD_UNSIGNED_LONG_LONG due;
    if (MHD_get_timeout(thread->daemon, &due) == MHD_YES && due == 0)
        milliseconds = 0;
    struct pollfd sources[] = {
        {thread->exchanges.wake, POLLIN, 0},
        {MHD_get_daemon_info(thread->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN, 0},
    };
    if (poll(sources, COUNT_OF(sources), milliseconds) > 0 && sources[0].revents)
        eventfd_read(sources[0].fd, &(eventfd_t){0});
}

static void turn(struct network_thread *thread, bool briefly)
{
    struct lingering *linger = &thread->exchanges.linger;
    const int milliseconds = briefly || linger->count ? SHORT_WAIT_MILLISECONDS : WAIT_MILLISECONDS;
    if (thread->exchanges.suspended)
        wait_for_either(thread, milliseconds);
    MHD_run_wait(thread->daemon, thread->exchanges.suspended ? 0 : milliseconds);
    linger_drain(linger);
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
    while (exchanges->suspended)
        turn(thread, true);
    MHD_stop_daemon(thread->daemon);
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

static rlim_t connection_limit(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    const struct rlimit raised = {MIN(files.rlim_max, MOST_CONNECTIONS * (rlim_t)2),
                                  files.rlim_max};
    if (raised.rlim_cur > files.rlim_cur && setrlimit(RLIMIT_NOFILE, &raised) == 0)
        files = raised;
    return MIN(files.rlim_cur - MIN(files.rlim_cur / 2, SPARE_FILES), MOST_CONNECTIONS);
}

static struct MHD_Daemon *start_daemon(int listener, unsigned connections,
                                       struct exchanges *exchanges)
{
    const int copy = fcntl(listener, F_DUPFD_CLOEXEC, 0);
    exchanges->wake = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (copy < 0 || exchanges->wake < 0)
        return NULL;
    /* clang-format off */
    return MHD_start_daemon(MHD_USE_EPOLL | MHD_USE_TURBO | MHD_ALLOW_SUSPEND_RESUME,
                            0, NULL, NULL, exchange_advance, exchanges,
                            MHD_OPTION_LISTEN_SOCKET, copy,
                            MHD_OPTION_NOTIFY_COMPLETED, exchange_end, exchanges,
                            MHD_OPTION_UNESCAPE_CALLBACK, keep_escapes, NULL,
                            MHD_OPTION_CONNECTION_LIMIT, connections,
                            MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)SILENT_SECONDS,
                            MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY,
                            MHD_OPTION_END);
    /* clang-format on */
}

struct problem http_serve(struct http *http, const struct http_handler *handler)
{
    const size_t count = thread_count(http->settings);
    const unsigned connections = (unsigned)MAX(connection_limit() / count, 1);
    http->started.items = memory_alloc(count, sizeof *http->started.items);
    for (; http->started.count < count; http->started.count++) {
        struct network_thread *thread = &http->started.items[http->started.count];
        thread->http = http;
        thread->exchanges = (struct exchanges){
            .settings = http->settings, .clock = http->log->clock, .handler = *handler};
        thread->daemon = start_daemon(http->listener, connections, &thread->exchanges);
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
    buffer_free(&http->url);
    free(http);
}
