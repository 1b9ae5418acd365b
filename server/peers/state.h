/* The private state of the peers, shared by the files that implement peers.h. */
#pragma once

#include "base/quota.h"
#include "server/peers/keys.h"
#include "server/peers/lease_journal.h"
#include "server/peers/prober.h"

#include <pthread.h>

struct peers {
    const struct services *services;
    struct rules *rules;
    struct prober *prober;

    /* Only the store's thread uses these. */
    struct buffer unwritten; /* records that are taken from `journal`, but not committed */
    int64_t write_due;
    int64_t cleanup_due;

    pthread_mutex_t lock;            /* guards all that follows. app.h gives the order of locks */
    const struct rule_set *rule_set; /* the rules that registrations are tested against */
    struct registry registry;
    struct quota moves;        /* for each network, how often its peers changed their neighbours */
    struct quota room_changes; /* the same for moves to small channels, see register.c */
    struct lease_journal journal; /* what has changed since it was last written */
    size_t announced_count;
    uint64_t announced_listings;
    struct session_keeper sessions; /* zeroed while the server runs without links */
    struct quota awaited; /* by handle: peers that can register once they have a session */
};

/* Takes the lock, and removes the peers whose leases have ended by `now`. */
void peers_lock(struct peers *peers, struct instant now);

/* Releases the lock, after announcing CHANGE_PEER_COUNT if peers or listings came or went, and
 * waking the keeper of sessions if it has something to learn. */
void peers_unlock(struct peers *peers);

/* Removes the handle's peers, and records that in the journal. The caller holds the lock. */
void peers_remove(struct peers *peers, uint64_t handle);

/* Calls `visit` for each peer, with the lock held. The lock is released every few thousand peers,
 * so registrations go on meanwhile, and a peer that comes or moves then may be missed. `visit` may
 * remove the peer. The caller must not hold the lock. */
void peers_each(struct peers *peers, struct instant now,
                void (*visit)(void *context, const struct peer *peer), void *context);

/* Registers a peer that was reached, or removes one that was not. */
prober_callback peers_finish_probe;
