#include "http/connections/limits.h"

#include "base/random.h"
#include "http/forwarded.h"

#include <inttypes.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/socket.h>

enum {
    MIN_BYTES_PER_SECOND = 1024,
    NO_BUCKET = -1,
};

struct watched {
    struct link in_time;
    struct link in_bucket;
    struct list *timed_in; /* or NULL */
    int64_t since;
    uint64_t moved; /* bytes, when they were last looked at */
    int socket;
    int bucket;
    bool of_proxy;
    bool dropped;
};

int64_t connection_limits_max(const struct connection_limits *limits)
{
    const struct settings *settings = limits->settings;
    const int64_t set = settings->limits.connections;
    return set ? MIN(set, limits->max_by_files) : limits->max_by_files;
}

bool connection_limits_hold(const struct connection_limits *limits, _Atomic int64_t *pool,
                            int64_t *held, size_t size, bool forced)
{
    const int64_t wanted = size > FREE_BYTES ? (int64_t)size : 0;
    const int64_t more = wanted - *held;
    if (!more)
        return true;
    const struct settings *settings = limits->settings;
    const int64_t limit = settings->limits.body_memory;
    const int64_t total = atomic_fetch_add(pool, more) + more;
    /* One alone may be larger than the limit, or it could never pass. */
    if (more > 0 && !forced && limit && total > MAX(limit, wanted)) {
        *pool -= more;
        return false;
    }
    *held = wanted;
    return true;
}

/* Returns whether the address is within its limit. */
static bool enter_bucket(struct connection_limits *limits, struct watched *connection,
                         const struct address *address, int64_t limit)
{
    connection->bucket =
        (int)(random_mix(address_network(address) ^ limits->seed) % CONNECTION_LIMITS_BUCKETS);
    return ++limits->per_bucket[connection->bucket] <= limit;
}

static void leave_bucket(struct watch *watch, struct watched *connection)
{
    if (connection->bucket == NO_BUCKET)
        return;
    watch->limits->per_bucket[connection->bucket]--;
    if (!connection->of_proxy)
        list_remove(&watch->by_bucket[connection->bucket], &connection->in_bucket);
    connection->bucket = NO_BUCKET;
}

void watch_pace(struct watch *watch, struct watched *connection, enum pace pace)
{
    if (connection->timed_in)
        list_remove(connection->timed_in, &connection->in_time);
    connection->timed_in = NULL;
    if (pace == PACE_RESTING || connection->dropped)
        return;
    connection->timed_in = pace == PACE_WAITING ? &watch->waiting : &watch->moving;
    connection->since = watch->now;
    list_append(connection->timed_in, &connection->in_time);
}

static void drop(struct watch *watch, struct watched *connection)
{
    if (connection->dropped)
        return;
    connection->dropped = true;
    watch_pace(watch, connection, PACE_RESTING);
    leave_bucket(watch, connection);
    watch->limits->connections--;
}

/* libmicrohttpd then sees the end of the stream, and closes the connection as it would any. */
static void cut(struct watch *watch, struct watched *connection, enum http_cut reason)
{
    drop(watch, connection);
    watch->limits->cuts[reason]++;
    shutdown(connection->socket, SHUT_RDWR);
}

static struct watched *oldest_in(const struct list *list)
{
    return list->first ? CONTAINER_OF(list->first, struct watched, in_time) : NULL;
}

/* The newcomer is waiting, so each of these two finds one. */
static struct watched *min_needed(const struct watch *watch)
{
    struct watched *waiting = oldest_in(&watch->waiting);
    struct watched *moving = oldest_in(&watch->moving);
    return moving && moving->since < waiting->since && watch->now - waiting->since < SECOND
               ? moving
               : waiting;
}

static struct watched *min_needed_beside(const struct watch *watch, struct watched *newcomer)
{
    struct watched *found = newcomer;
    LIST_EACH (link, &watch->by_bucket[newcomer->bucket]) {
        struct watched *each = CONTAINER_OF(link, struct watched, in_bucket);
        if (each->timed_in == &watch->waiting && (found == newcomer || each->since < found->since))
            found = each;
    }
    return found;
}

struct watched *watch_add(struct watch *watch, int socket, const struct address *address)
{
    struct connection_limits *limits = watch->limits;
    const struct settings *settings = limits->settings;
    struct watched *connection = memory_resize(NULL, 1, sizeof *connection);
    *connection = (struct watched){
        .socket = socket, .bucket = NO_BUCKET, .of_proxy = forwarded_trusts(settings, address)};
    watch_pace(watch, connection, PACE_WAITING);
    const bool full = ++limits->connections > connection_limits_max(limits);

    const int64_t limit = settings->limits.connections_per_address;
    bool within = true;
    if (limit && !connection->of_proxy) {
        within = enter_bucket(limits, connection, address, limit);
        list_append(&watch->by_bucket[connection->bucket], &connection->in_bucket);
    }
    if (!within)
        cut(watch, min_needed_beside(watch, connection), CUT_ADDRESS_FULL);
    else if (full)
        cut(watch, min_needed(watch), CUT_SERVER_FULL);
    return connection;
}

void watch_remove(struct watch *watch, struct watched *connection)
{
    drop(watch, connection);
    free(connection);
}

struct problem watch_lend(struct watch *watch, struct watched *connection,
                          const struct address *client)
{
    const struct settings *settings = watch->limits->settings;
    const int64_t limit = settings->limits.connections_per_address;
    if (!limit || !connection->of_proxy || connection->dropped ||
        enter_bucket(watch->limits, connection, client, limit))
        return NO_PROBLEM;
    leave_bucket(watch, connection);
    return problem_for(SECOND, PROBLEM_RATE_LIMITED,
                       "this address has %" PRId64
                       " requests under way, the limit (limits.connections_per_address)",
                       limit);
}

void watch_take_back(struct watch *watch, struct watched *connection)
{
    if (connection->of_proxy)
        leave_bucket(watch, connection);
}

/* The kernel is asked, since a file is sent without our seeing its bytes. */
static bool has_moved(struct watched *connection, int64_t duration)
{
    struct tcp_info info = {0};
    getsockopt(connection->socket, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    const uint64_t before = connection->moved;
    connection->moved = info.tcpi_bytes_acked + info.tcpi_bytes_received;
    return connection->moved >= before + (uint64_t)(duration * MIN_BYTES_PER_SECOND / SECOND);
}

void watch_sweep(struct watch *watch, int64_t now)
{
    watch->now = now;
    const struct settings *settings = watch->limits->settings;
    const int64_t allowed = settings->limits.request_time;
    if (!allowed)
        return;
    struct watched *oldest;
    while ((oldest = oldest_in(&watch->waiting)) && now - oldest->since > allowed)
        cut(watch, oldest, CUT_TOO_SLOW);
    while ((oldest = oldest_in(&watch->moving)) && now - oldest->since > allowed) {
        if (has_moved(oldest, allowed))
            watch_pace(watch, oldest, PACE_MOVING);
        else
            cut(watch, oldest, CUT_TOO_SLOW);
    }
}
