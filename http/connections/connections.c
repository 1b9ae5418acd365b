#include "http/connections/connections.h"

#include "base/random.h"
#include "base/types/networks.h"
#include "http/forwarded.h"

#include <inttypes.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>

#define PER_ADDRESS_SETTING "limits.connections_per_address"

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

int connection_limits_bucket(const struct connection_limits *limits, uint64_t network)
{
    return (int)(random_mix(network ^ limits->seed) % NETWORK_BUCKETS);
}

static bool is_within(const struct connection_limits *limits, const struct address *address,
                      int64_t used, int64_t limit)
{
    return used <= limit ||
           (used - 1) / limits->handler.limit_factor(limits->handler.context, address) < limit;
}

/* Counts the connection for the address, and returns whether that is within its limit. */
static bool enter_bucket(struct connection_limits *limits, struct connection *connection,
                         const struct address *address, int64_t limit)
{
    connection->bucket = connection_limits_bucket(limits, address_network(address));
    int64_t used = ++limits->per_network[connection->bucket];
    if (!address_is_ipv4(address)) {
        connection->wide_bucket = connection_limits_bucket(limits, network_wide(address));
        const int64_t wide = ++limits->per_wide_network[connection->wide_bucket];
        used = MAX(used, (wide + WIDE_NETWORK_FACTOR - 1) / WIDE_NETWORK_FACTOR);
    }
    return is_within(limits, address, used, limit);
}

static void leave_bucket(struct connection_set *set, struct connection *connection)
{
    if (connection->bucket == NO_BUCKET)
        return;
    set->limits->per_network[connection->bucket]--;
    if (connection->wide_bucket != NO_BUCKET)
        set->limits->per_wide_network[connection->wide_bucket]--;
    if (!connection->of_proxy)
        list_remove(&set->by_bucket[connection->bucket], &connection->in_bucket);
    connection->bucket = connection->wide_bucket = NO_BUCKET;
}

/* Returns the count for the current minute. If two threads start the minute at once, a few
 * handshakes go uncounted, which does no harm. */
static _Atomic int32_t *wasted_handshakes(struct connection_set *set, const struct address *address)
{
    struct wasted_handshakes *wasted =
        &set->limits->wasted[connection_limits_bucket(set->limits, network_wide(address))];
    const int32_t minute = (int32_t)(set->now / MINUTE);
    if (wasted->minute < minute) {
        wasted->minute = minute;
        wasted->count = 0;
    }
    return &wasted->count;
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

/* Returns the connection to cut because of the new one's address, or NULL. */
static struct connection *admit_address(struct connection_set *set, struct connection *added,
                                        int64_t limit)
{
    const struct address *address = &added->address;
    const bool within = enter_bucket(set->limits, added, address, limit);
    list_append(&set->by_bucket[added->bucket], &added->in_bucket);
    /* A handshake costs as much CPU as a hundred requests, and no limit on requests sees it. */
    if (added->certificate &&
        !is_within(set->limits, address, *wasted_handshakes(set, address), limit))
        return added;
    return within ? NULL : victim_of_address(set, added);
}

struct connection *connection_add(struct connection_set *set, int socket,
                                  const struct address *address,
                                  const struct certificate *certificate)
{
    struct connection_limits *limits = set->limits;
    const struct connection_options *options = connection_limits_options(limits);
    struct connection *connection = memory_resize(NULL, 1, sizeof *connection);
    *connection = (struct connection){.address = *address,
                                      .certificate = certificate,
                                      .socket = socket,
                                      .bucket = NO_BUCKET,
                                      .wide_bucket = NO_BUCKET,
                                      .of_proxy = forwarded_trusts(options->proxies, address),
                                      .in_head = true};
    connection_enter(set, connection, PHASE_READING);
    const bool full = ++limits->connections > connection_limits_max(limits);

    const int64_t limit = options->limits.connections_per_address;
    struct connection *victim =
        limit && !connection->of_proxy ? admit_address(set, connection, limit) : NULL;
    if (victim) {
        cut(set, victim, CUT_ADDRESS_FULL);
        limits->handler.note_cut(limits->handler.context, address, PER_ADDRESS_SETTING);
    } else if (full) {
        cut(set, victim_of_server(set), CUT_SERVER_FULL);
    }
    return connection;
}

void connection_remove(struct connection_set *set, struct connection *connection)
{
    if (connection->certificate && !connection->served && !connection->of_proxy)
        ++*wasted_handshakes(set, &connection->address);
    release(set, connection);
    /* libmicrohttpd frees the TLS session next, which does not read the credentials. */
    snapshot_release(connection->certificate);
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
    return problem_at_limit(
        PER_ADDRESS_SETTING,
        problem_for(SECOND, PROBLEM_RATE_LIMITED,
                    "this address has too many requests under way for the limit of %" PRId64
                    " (" PER_ADDRESS_SETTING ")",
                    limit));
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

void connection_set_cut_downloads(struct connection_set *set)
{
    for (struct link *link = set->transferring.first; link;) {
        struct connection *connection = CONTAINER_OF(link, struct connection, in_phase);
        link = link->next;
        if (connection->sending_file) {
            release(set, connection);
            shutdown(connection->socket, SHUT_RDWR);
        }
    }
}
