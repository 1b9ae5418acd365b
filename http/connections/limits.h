/* The limits on connections: how many there are, how long each may take, and how much memory their
 * bodies hold. For the files of server/http/ alone.
 *
 * At a limit, the connection that has waited longest makes room for the new one. A caller that
 * sends its request at once is thus served however many others stall. Nothing here takes a lock,
 * and a connection that keeps within the limits costs no system call. */
#pragma once

#include "base/list.h"
#include "http/http.h"

enum {
    /* Networks are counted in this many buckets, and cannot choose with whom they share one. */
    CONNECTION_LIMITS_BUCKETS = 1 << 14,
    /* A body or a reply up to this size does not count towards limits.body_memory. */
    FREE_BYTES = 16 * 1024,
};

/* What all network threads share. */
struct connection_limits {
    const struct settings *_Atomic settings;
    int64_t max_by_files; /* the connections that the process's limit on open files allows */
    uint64_t seed;
    _Atomic int64_t connections;
    _Atomic int64_t cuts[HTTP_CUTS];
    _Atomic int64_t body_bytes;
    _Atomic int64_t reply_bytes;
    _Atomic int32_t per_bucket[CONNECTION_LIMITS_BUCKETS];
};

/* One network thread's connections. */
struct watch {
    struct connection_limits *limits;
    int64_t now;         /* on the machine's steady clock, as of the last watch_sweep() */
    struct list waiting; /* both oldest first */
    struct list moving;
    struct list by_bucket[CONNECTION_LIMITS_BUCKETS];
};

enum pace {
    PACE_WAITING, /* for headers or a body, which must come within limits.request_time */
    PACE_MOVING,  /* a reply or a vouched-for body: it may take long, but must keep moving */
    PACE_RESTING, /* it is the server's turn */
};

struct watched;

int64_t connection_limits_max(const struct connection_limits *limits);

/* Makes `held`, which is one exchange's part of `pool`, stand for `size` bytes. False if that takes
 * the pool over limits.body_memory: `held` then stays, unless the size is `forced`. */
bool connection_limits_hold(const struct connection_limits *limits, _Atomic int64_t *pool,
                            int64_t *held, size_t size, bool forced);

/* A new connection. It or another may be shut down to keep the limits. */
struct watched *watch_add(struct watch *watch, int socket, const struct address *address);
/* Before its socket is closed. */
void watch_remove(struct watch *watch, struct watched *connection);

/* Starts the connection's time anew. */
void watch_pace(struct watch *watch, struct watched *connection, enum pace pace);

/* A trusted proxy's connection counts as its client's from the first of these to the second. */
struct problem watch_lend(struct watch *watch, struct watched *connection,
                          const struct address *client);
void watch_take_back(struct watch *watch, struct watched *connection);

/* Shuts down the connections that are overdue. */
void watch_sweep(struct watch *watch, int64_t now);
