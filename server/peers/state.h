/* The private state of the peers, shared by the files that implement peers.h. */
#pragma once

#include "base/quota.h"
#include "server/peers/keys.h"
#include "server/peers/lease_journal.h"
#include "server/peers/prober.h"

#include <pthread.h>

enum {
    PROBED_RENEW_SECONDS = 15,
    AWAITED_SECONDS = 2 * PROBED_RENEW_SECONDS,
};

struct peers {
    const struct services *services;
    struct rules *rules;
    struct prober *prober;

    /* Only the store's thread uses these. */
    struct buffer unwritten; /* records that are taken from `journal`, but not committed */
    int64_t write_due;
    int64_t cleanup_due;
    int64_t aging_due;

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

    /* These are for servers that share a database. */
    struct stamps stamps;
    uint16_t own_rendezvous;
    struct table live_rendezvous; /* by number */
    struct quota reached;         /* by key id: awaited peers that have a session with any server */
    struct buffer
        newly_reached; /* the key ids of this server's, which the others do not know yet */
};

/* Takes the lock, and removes the peers whose leases have ended by `now`. */
void peers_lock(struct peers *peers, struct instant now);

/* Releases the lock, after announcing CHANGE_PEER_COUNT if peers or listings came or went, and
 * waking the keeper of sessions if it has something to learn. */
void peers_unlock(struct peers *peers);

/* Returns the rendezvous of the peer with that number, if that is another server's and alive, or
 * else 0. The caller holds the lock. */
uint16_t peers_other_rendezvous(const struct peers *peers, uint32_t number);

/* Notes that an awaited peer has a session with some server. The caller holds the lock. */
void peers_mark_reached(struct peers *peers, uint64_t key_id, int64_t steady);

/* Removes the handle's peers, and records that in the journal. The caller holds the lock. */
void peers_remove(struct peers *peers, uint64_t handle);

/* Calls `visit` for each peer, with the lock held. The lock is released every few thousand peers,
 * so registrations go on meanwhile, and a peer that comes or moves then may be missed. `visit` may
 * remove the peer. The caller must not hold the lock. */
void peers_each(struct peers *peers, struct instant now,
                void (*visit)(void *context, const struct peer *peer), void *context);

/* Registers a peer that was reached, or removes one that was not. */
prober_callback peers_finish_probe;
