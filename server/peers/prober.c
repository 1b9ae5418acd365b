#include "server/peers/prober.h"

#include "base/os/socket_address.h"
#include "base/types/network_quota.h"
#include "base/types/networks.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define CONNECT_TIMEOUT (3 * SECOND)
#define TRUSTED_FOR HOUR

enum {
    MAX_OPEN = 128,
    MAX_OPEN_PER_WIDE_NETWORK = MAX_OPEN / 8,
    MAX_PER_MINUTE = 10, /* for one network */
    POLL_MILLISECONDS = 250,
};

enum probe_state {
    PROBE_FREE,
    PROBE_WANTED,
    PROBE_CONNECTING,
};

struct probe {
    enum probe_state state;
    bool cancelled;
    struct arena arena;
    struct registration registration;
    struct address address;
    uint64_t endpoint;
    int64_t deadline;
};

struct prober {
    const struct services *services;
    prober_callback *callback;
    void *context;
    pthread_t thread;
    struct pollfd
        sockets[MAX_OPEN + 1]; /* one for each probe, then an eventfd to wake the thread */

    pthread_mutex_t lock; /* for what follows */
    struct probe probes[MAX_OPEN];
    struct network_quota started;
    struct quota reached; /* by endpoint: a window lasts for as long as a success is trusted */
    bool stopping;
};

/* Returns a socket that is connecting, or -1. */
static int start_connecting(const struct address *address, uint16_t port)
{
    const struct socket_address peer = address_to_socket(address, port);
    const int fd = socket(peer.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    if (connect(fd, &peer.any, peer.length) == 0 || errno == EINPROGRESS)
        return fd;
    close(fd);
    return -1;
}

/* The caller holds the lock. It is released during the callback, which takes peers.lock. */
static void finish(struct prober *prober, size_t index, bool reached, int64_t steady)
{
    struct probe *probe = &prober->probes[index];
    if (prober->sockets[index].fd >= 0)
        close(prober->sockets[index].fd);
    prober->sockets[index].fd = -1;
    if (reached)
        quota_use(&prober->reached, probe->endpoint, TRUSTED_FOR, steady);
    if (!probe->cancelled) {
        pthread_mutex_unlock(&prober->lock);
        prober->callback(prober->context, &probe->registration, &probe->address, reached);
        pthread_mutex_lock(&prober->lock);
    }
    arena_free(&probe->arena);
    probe->state = PROBE_FREE;
}

static void advance(struct prober *prober, size_t index, int64_t steady)
{
    struct probe *probe = &prober->probes[index];
    struct pollfd *socket = &prober->sockets[index];
    if (probe->state == PROBE_WANTED) {
        *socket = (struct pollfd){start_connecting(&probe->address, probe->registration.port),
                                  POLLOUT, 0};
        probe->state = PROBE_CONNECTING;
        probe->deadline = steady + CONNECT_TIMEOUT;
    }
    if (probe->state != PROBE_CONNECTING ||
        (socket->fd >= 0 && !socket->revents && steady < probe->deadline))
        return;
    int error = 0;
    const bool reached =
        socket->revents &&
        getsockopt(socket->fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error}) == 0 &&
        !error;
    finish(prober, index, reached, steady);
}

static void *probe_until_stopped(void *context)
{
    struct prober *prober = context;
    pthread_mutex_lock(&prober->lock);
    while (!prober->stopping) {
        bool busy = false;
        for (size_t i = 0; i < MAX_OPEN; i++) {
            advance(prober, i, clock_now(prober->services->clock).steady);
            busy |= prober->probes[i].state != PROBE_FREE;
        }
        pthread_mutex_unlock(&prober->lock);
        poll(prober->sockets, MAX_OPEN + 1, busy ? POLL_MILLISECONDS : -1);
        eventfd_read(prober->sockets[MAX_OPEN].fd, &(eventfd_t){0});
        pthread_mutex_lock(&prober->lock);
    }
    pthread_mutex_unlock(&prober->lock);
    return NULL;
}

struct problem prober_open(const struct services *services, prober_callback *callback,
                           void *context, struct prober **opened)
{
    const int wake_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (wake_fd < 0)
        return problem_of(PROBLEM_UNAVAILABLE, "cannot start the prober: %s", strerror(errno));
    struct prober *prober = *opened = memory_alloc(1, sizeof *prober);
    prober->services = services;
    prober->callback = callback;
    prober->context = context;
    for (size_t i = 0; i <= MAX_OPEN; i++)
        prober->sockets[i] = (struct pollfd){i < MAX_OPEN ? -1 : wake_fd, POLLIN, 0};
    pthread_mutex_init(&prober->lock, NULL);
    if (pthread_create(&prober->thread, NULL, probe_until_stopped, prober) != 0)
        abort();
    pthread_setname_np(prober->thread, "muster-prober");
    return NO_PROBLEM;
}

void prober_close(struct prober *prober)
{
    if (!prober)
        return;
    pthread_mutex_lock(&prober->lock);
    prober->stopping = true;
    pthread_mutex_unlock(&prober->lock);
    eventfd_write(prober->sockets[MAX_OPEN].fd, 1);
    pthread_join(prober->thread, NULL);
    for (size_t i = 0; i <= MAX_OPEN; i++)
        if (prober->sockets[i].fd >= 0)
            close(prober->sockets[i].fd);
    for (size_t i = 0; i < MAX_OPEN; i++)
        arena_free(&prober->probes[i].arena);
    network_quota_free(&prober->started);
    quota_free(&prober->reached);
    pthread_mutex_destroy(&prober->lock);
    free(prober);
}

/* Returns NULL if all probes are in use, if the address has its share of them, or if the endpoint
 * is being probed already. */
static struct probe *find_free_probe(struct prober *prober, const struct address *address,
                                     uint64_t endpoint)
{
    struct probe *found = NULL;
    size_t own = 0;
    for (struct probe *probe = prober->probes; probe < prober->probes + MAX_OPEN; probe++)
        if (probe->state == PROBE_FREE)
            found = probe;
        else if (probe->endpoint == endpoint)
            return NULL;
        else
            own += network_wide(&probe->address) == network_wide(address);
    return own < MAX_OPEN_PER_WIDE_NETWORK ? found : NULL;
}

static void start(struct prober *prober, const struct registration *registration,
                  const struct caller *caller, uint64_t endpoint)
{
    struct probe *probe = find_free_probe(prober, &caller->address, endpoint);
    if (!probe || network_quota_take(&prober->started, caller, MAX_PER_MINUTE, MINUTE))
        return;
    *probe = (struct probe){PROBE_WANTED, .registration = *registration, .address = caller->address,
                            .endpoint = endpoint};
    if (registration->channel.key)
        probe->registration.channel =
            (struct name){arena_text(&probe->arena, registration->channel.shown),
                          arena_text(&probe->arena, registration->channel.key)};
    if (registration->location)
        probe->registration.location = ARENA_CLONE(&probe->arena, registration->location);
    if (registration->key)
        probe->registration.key = ARENA_CLONE(&probe->arena, registration->key);
    if (registration->listing)
        probe->registration.listing = server_listing_copy(&probe->arena, registration->listing);
    eventfd_write(prober->sockets[MAX_OPEN].fd, 1);
}

bool prober_check(struct prober *prober, const struct registration *registration,
                  const struct caller *caller)
{
    const uint64_t endpoint =
        secret_hash(&prober->services->secret, &caller->address, sizeof caller->address) +
        registration->port;
    pthread_mutex_lock(&prober->lock);
    const bool reached = quota_wait(&prober->reached, endpoint, 1, caller->now.steady) > 0;
    if (!reached)
        start(prober, registration, caller, endpoint);
    pthread_mutex_unlock(&prober->lock);
    return reached;
}

void prober_cancel(struct prober *prober, const struct uuid *id)
{
    pthread_mutex_lock(&prober->lock);
    for (struct probe *probe = prober->probes; probe < prober->probes + MAX_OPEN; probe++)
        if (memcmp(&probe->registration.id, id, sizeof *id) == 0)
            probe->cancelled = true;
    pthread_mutex_unlock(&prober->lock);
}
