/* The rendezvous: the server's UDP port, through which peers behind NAT reach each other.
 * docs/link-protocol.md describes what is sent. On that one port the server
 *
 *   - keeps an encrypted session with each peer that has registered a key (receive.c, sessions.h),
 *   - introduces two peers and relays between them (relay.c),
 *   - tells a peer when its few contacts have changed, and ends the session with the lease
 *     (upkeep.c), and
 *   - answers STUN.
 *
 * One thread does all of it, in batches of datagrams. It holds nothing for a pair of peers: an
 * introduction gives both a pass, which is a keyed hash of the two, and each relayed datagram
 * carries it. So links go on after a restart, once the peers have opened new sessions.
 *
 * Servers that share a database have the same keys, and each has the sessions of some peers. A peer
 * that wants one of another server's is sent there, so servers never talk to each other.
 *
 * Any thread may call these functions. */
#pragma once

#include "server/peers/peers.h"

struct rendezvous;

/* Binds the port and starts the thread. `own_url` is where HTTP listens. If that is empty, or
 * links.listen is off or its default cannot be bound, the result does nothing. Closes after the
 * store has stopped. */
struct problem rendezvous_open(const struct services *services, struct rules *rules,
                               struct peers *peers, const char *own_url,
                               struct rendezvous **rendezvous);
void rendezvous_close(struct rendezvous *rendezvous);

/* Tells other servers that this one is alive. */
periodic_task rendezvous_tick;

/* Adds what a peer with a key needs for its session to its lease, unless links are off.
 * `public_url` is the server's, as this peer knows it. */
void rendezvous_add_to_lease(const struct rendezvous *rendezvous, const char *public_url,
                             struct arena *arena, struct lease *lease);

enum drop_reason {
    DROP_MALFORMED,
    DROP_OVERSIZED,
    DROP_FORGED,
    DROP_REPLAYED,
    DROP_NO_SESSION,  /* its sender has none, or the peer that it is for */
    DROP_NOT_ALLOWED, /* for a ban, a key that is not registered, or a peer that is no contact */
    DROP_RATE_LIMITED,
    DROP_NOT_SENT, /* the system did not take it */
    DROP_REASONS,
};

extern const char *const drop_reason_names[DROP_REASONS];

/* Counts are since the start. The texts last as long as the rendezvous. */
struct link_stats {
    const char *listen;  /* HOST:PORT, or NULL while links are off */
    const char *warning; /* why peers may not reach the port, or NULL */
    int64_t sessions;    /* that are live now */
    int64_t introductions;
    int64_t relayed_bytes;
    int64_t relayed_datagrams;
    int64_t stun_replies;
    int64_t drops[DROP_REASONS];
    int64_t dropped; /* their sum */
};

struct link_stats rendezvous_stats(const struct rendezvous *rendezvous);
