#include "http/connections/connections.h"

#include "base/random.h"
#include "http/forwarded.h"

#include <inttypes.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>

enum {
    MIN_BYTES_PER_SECOND = 1024,
    MAX_FILES = 1024 * 1024,
    SPARE_FILES = 256,
    NO_BUCKET = -1,
};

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

void connection_limits_init(struct connection_limits *limits)
{
    snapshot_slot_init(&limits->options);
    limits->max_by_files = connections_by_files();
    if (getrandom(&limits->seed, sizeof limits->seed, 0) < 0)
        abort();
}

void connection_limits_free(struct connection_limits *limits)
{
    snapshot_slot_free(&limits->options);
}

void connection_limits_configure(struct connection_limits *limits,
                                 const struct http_options *options)
{
    const size_t count = options->proxies.count;
    struct connection_options *copy = memory_alloc(1, sizeof *copy + count * sizeof *copy->ranges);
    snapshot_init(&copy->snapshot, free);
    copy->limits = options->limits;
    copy->proxies = (struct trusted_proxies){copy->ranges, count};
    for (size_t i = 0; i < count; i++)
        copy->ranges[i] = options->proxies.items[i];
    snapshot_publish_keeping_previous(&limits->options, copy);
}

int64_t connection_limits_max(const struct connection_limits *limits)
{
    const struct connection_options *options = connection_limits_options(limits);
    const int64_t wanted = options->limits.connections;
    return wanted ? MIN(wanted, limits->max_by_files) : limits->max_by_files;
}

bool connection_limits_hold(const struct connection_limits *limits, _Atomic int64_t *pool,
                            int64_t *held, size_t size, bool forced)
{
    const int64_t wanted = size > UNCOUNTED_BODY_SIZE ? (int64_t)size : 0;
    const int64_t more = wanted - *held;
    if (!more)
        return true;
    const struct connection_options *options = connection_limits_options(limits);
    const int64_t limit = options->limits.body_memory;
    const int64_t total = atomic_fetch_add(pool, more) + more;
    /* A single body may be larger than the limit, because it could otherwise never be sent. */
    if (more > 0 && !forced && limit && total > MAX(limit, wanted)) {
        *pool -= more;
        return false;
    }
    *held = wanted;
    return true;
}

/* Returns whether the address is within its limit. */
static bool enter_bucket(struct connection_limits *limits, struct connection *connection,
                         const struct address *address, int64_t limit)
{
    connection->bucket =
        (int)(random_mix(address_network(address) ^ limits->seed) % NETWORK_BUCKETS);
    return ++limits->per_bucket[connection->bucket] <= limit;
}

static void leave_bucket(struct connection_set *set, struct connection *connection)
{
    if (connection->bucket == NO_BUCKET)
        return;
    set->limits->per_bucket[connection->bucket]--;
    if (!connection->of_proxy)
        list_remove(&set->by_bucket[connection->bucket], &connection->in_bucket);
    connection->bucket = NO_BUCKET;
}

void connection_enter(struct connection_set *set, struct connection *connection,
                      enum connection_phase phase)
{
    if (connection->phase_list)
        list_remove(connection->phase_list, &connection->in_phase);
    connection->phase_list = NULL;
    if (phase == PHASE_UNTIMED || connection->released)
        return;
    connection->phase_list = phase == PHASE_READING ? &set->reading : &set->transferring;
    connection->since = set->now;
    list_append(connection->phase_list, &connection->in_phase);
}

static void release(struct connection_set *set, struct connection *connection)
{
    if (connection->released)
        return;
    connection->released = true;
    connection_enter(set, connection, PHASE_UNTIMED);
    leave_bucket(set, connection);
    set->limits->connections--;
}

/* libmicrohttpd then sees the end of the stream, and closes the connection as it would any. */
static void cut(struct connection_set *set, struct connection *connection, enum http_cut reason)
{
    release(set, connection);
    set->limits->cuts[reason]++;
    shutdown(connection->socket, SHUT_RDWR);
}

static struct connection *oldest_in(const struct list *list)
{
    return list->first ? CONTAINER_OF(list->first, struct connection, in_phase) : NULL;
}

/* Returns the connection to cut when the server is full: the one that has been reading longest,
 * unless that began within the last second and a transfer is older. The new connection is reading,
 * so there is always one. */
static struct connection *victim_of_server(const struct connection_set *set)
{
    struct connection *reading = oldest_in(&set->reading);
    struct connection *transferring = oldest_in(&set->transferring);
    return transferring && transferring->since < reading->since &&
                   set->now - reading->since < SECOND
               ? transferring
               : reading;
}

/* Returns the connection to cut when the address of a new one is over its limit. */
static struct connection *victim_of_address(const struct connection_set *set,
                                            struct connection *added)
{
    struct connection *found = added;
    LIST_EACH (link, &set->by_bucket[added->bucket]) {
        struct connection *each = CONTAINER_OF(link, struct connection, in_bucket);
        if (each->phase_list == &set->reading && (found == added || each->since < found->since))
            found = each;
    }
    return found;
}

struct connection *connection_add(struct connection_set *set, int socket,
                                  const struct address *address)
{
    struct connection_limits *limits = set->limits;
    const struct connection_options *options = connection_limits_options(limits);
    struct connection *connection = memory_resize(NULL, 1, sizeof *connection);
    *connection = (struct connection){.address = *address,
                                      .socket = socket,
                                      .bucket = NO_BUCKET,
                                      .of_proxy = forwarded_trusts(options->proxies, address)};
    connection_enter(set, connection, PHASE_READING);
    const bool full = ++limits->connections > connection_limits_max(limits);

    const int64_t limit = options->limits.connections_per_address;
    bool within = true;
    if (limit && !connection->of_proxy) {
        within = enter_bucket(limits, connection, address, limit);
        list_append(&set->by_bucket[connection->bucket], &connection->in_bucket);
    }
    if (!within)
        cut(set, victim_of_address(set, connection), CUT_ADDRESS_FULL);
    else if (full)
        cut(set, victim_of_server(set), CUT_SERVER_FULL);
    return connection;
}

void connection_remove(struct connection_set *set, struct connection *connection)
{
    release(set, connection);
    free(connection);
}

struct problem connection_begin_proxied(struct connection_set *set, struct connection *connection,
                                        const struct address *client)
{
    const struct connection_options *options = connection_limits_options(set->limits);
    const int64_t limit = options->limits.connections_per_address;
    if (!limit || !connection->of_proxy || connection->released ||
        enter_bucket(set->limits, connection, client, limit))
        return NO_PROBLEM;
    leave_bucket(set, connection);
    return problem_for(SECOND, PROBLEM_RATE_LIMITED,
                       "this address has %" PRId64
                       " requests under way, the limit (limits.connections_per_address)",
                       limit);
}

void connection_end_proxied(struct connection_set *set, struct connection *connection)
{
    if (connection->of_proxy)
        leave_bucket(set, connection);
}

/* The byte counts come from the kernel, because sendfile() bypasses this process. */
static bool keeps_minimum_speed(struct connection *connection, int64_t duration)
{
    struct tcp_info info = {0};
    getsockopt(connection->socket, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    const uint64_t before = connection->transferred;
    connection->transferred = info.tcpi_bytes_acked + info.tcpi_bytes_received;
    return connection->transferred >= before + (uint64_t)(duration * MIN_BYTES_PER_SECOND / SECOND);
}

void connection_set_sweep(struct connection_set *set, int64_t now)
{
    set->now = now;
    const struct connection_options *options = connection_limits_options(set->limits);
    const int64_t allowed = options->limits.request_time;
    if (!allowed)
        return;
    struct connection *oldest;
    while ((oldest = oldest_in(&set->reading)) && now - oldest->since > allowed)
        cut(set, oldest, CUT_TOO_SLOW);
    while ((oldest = oldest_in(&set->transferring)) && now - oldest->since > allowed) {
        if (keeps_minimum_speed(oldest, allowed))
            connection_enter(set, oldest, PHASE_TRANSFERRING);
        else
            cut(set, oldest, CUT_TOO_SLOW);
    }
}
