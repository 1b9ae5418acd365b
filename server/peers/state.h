/* The private state of the peers, shared by peers.c and queries.c. */
#pragma once

#include "base/buffer.h"
#include "base/quota.h"
#include "server/peers/prober.h"
#include "server/peers/registry.h"

#include <pthread.h>

struct peers {
    const struct services *services;
    struct rules *rules;
    struct prober *prober;

    /* Only the store's thread uses these. */
    struct buffer unwritten; /* journal entries that are taken from `journal`, but not committed */
    int64_t write_due;

    pthread_mutex_t lock;            /* guards all that follows. app.h gives the order of locks */
    const struct rule_set *rule_set; /* the rules that registrations are tested against */
    struct registry registry;
    struct quota moves;    /* for each network, how often its peers changed their neighbours */
    struct buffer journal; /* what has changed since it was last written */
    size_t announced_count;
};

/* Takes the lock, and removes the peers whose leases have ended by `now`. */
void peers_lock(struct peers *peers, struct instant now);

/* Releases the lock, after announcing CHANGE_PEER_COUNT if peers came or went. */
void peers_unlock(struct peers *peers);
