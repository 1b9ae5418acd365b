/* limits.body_memory: the memory that large bodies hold while a caller sends or reads them. There
 * is one pool for requests and one for replies. Private to http/.
 *
 * An address may hold an eighth of what is still free in a pool. Its share shrinks as the pool
 * fills, so addresses that stall their transfers leave space for everyone else's. An IPv6 /48
 * counts as one address. The counters are atomic, and any thread may call. */
#pragma once

#include "http/connections/connections.h"

enum {
    /* A body up to this size is not counted. The limits on connections bound such bodies. */
    UNCOUNTED_BODY_SIZE = 16 * 1024,
};

struct body_pool {
    _Atomic int64_t total;
    _Atomic int64_t per_network[NETWORK_BUCKETS];
};

/* Changes `held`, which is one request's part of the pool, to stand for a body of `size` bytes.
 * After a refusal, nothing has changed. A request with `exempt` is counted, but never refused. */
struct problem body_pool_hold(struct body_pool *pool, const struct connection_limits *limits,
                              const struct caller *caller, int64_t *held, size_t size, bool exempt);
