/* The inside of the peers, for peers.c and queries.c. */
#pragma once

#include "base/buffer.h"
#include "base/quota.h"
#include "server/peers/prober.h"
#include "server/peers/registry.h"

#include <pthread.h>

struct peers {
    const struct services *services;
    struct prober *prober;

    /* The store's thread alone. */
    struct buffer unwritten;
    int64_t write_due;
    uint64_t denials; /* the fingerprint of the deny_address rules that were last acted on */

    pthread_mutex_t lock; /* for what follows. Whoever also holds the rules takes those first */
    struct registry registry;
    struct quota moves;
    struct buffer changes;
};

/* Whoever looks at the registry sees no lease that is over. */
static inline void peers_lock(struct peers *peers, struct instant now)
{
    pthread_mutex_lock(&peers->lock);
    registry_expire(&peers->registry, now.steady, SIZE_MAX);
}

/* With the lock held: every endpoint, the one whose lease ends first first. */
static inline void peers_each(const struct peers *peers,
                              void (*visit)(void *context, const struct peer *peer), void *context)
{
    LIST_EACH (link, &peers->registry.by_expiry)
        visit(context, CONTAINER_OF(link, struct peer, by_expiry));
}
