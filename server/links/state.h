/* The private state of the rendezvous, shared by the files that implement rendezvous.h. */
#pragma once

#include "base/os/thread.h"
#include "base/types/network_quota.h"
#include "formats/links/hello.h"
#include "server/links/directory.h"
#include "server/links/peer_counts.h"
#include "server/links/port.h"
#include "server/links/rendezvous.h"
#include "server/links/sessions.h"
#include "server/peers/keys.h"

/* Peers send a keep-alive every 25 seconds. */
#define KEEP_ALIVE_INTERVAL (25 * SECOND)
#define SESSION_TIMEOUT (3 * KEEP_ALIVE_INTERVAL + 15 * SECOND)

struct rendezvous {
    /* These do not change after rendezvous_open(). */
    const struct services *services;
    struct rules *rules;
    struct peers *peers;
    struct arena arena;
    struct udp_port *port;       /* NULL while links are off */
    struct listen_address bound; /* with the real port */
    const char *listen;
    const char *warning;
    struct directory *directory; /* NULL unless servers share the database */
    struct key_pair key; /* this and the next two are derived from the data folder's secret */
    uint8_t ticket_key[NOISE_KEY_BYTES];
    struct secret pass_key;
    int wake; /* an eventfd */
    struct thread *thread;
    int64_t started; /* on the steady clock */

    /* Any thread may use these. */
    atomic_bool is_woken;
    atomic_bool is_stopping;
    _Atomic int64_t introductions;
    _Atomic int64_t relayed_bytes;
    _Atomic int64_t relayed_datagrams;
    _Atomic int64_t stun_replies;
    _Atomic int64_t drops[DROP_REASONS];

    /* The rest belongs to the thread. */
    struct instant now; /* of the batch */
    const struct rule_set *rule_set;
    struct link_sessions sessions;
    struct peer_counts hellos;
    struct peer_counts connects;
    struct network_quota stun_callers;
    struct token_bucket stun_total;
    struct token_bucket relay_total;
    int64_t busy_until; /* a peer has lately sent more than keep-alives */
    int64_t swept_at;
    uint32_t sweep_next; /* the number of a session */
    uint32_t sweep_due;  /* how many sessions are still to be looked at */
};

/* Only the thread counts, so this needs no locked instruction. */
static inline void rendezvous_count(_Atomic int64_t *counter, size_t amount)
{
    const int64_t before = atomic_load_explicit(counter, memory_order_relaxed);
    atomic_store_explicit(counter, before + (int64_t)amount, memory_order_relaxed);
}

static inline void rendezvous_drop(struct rendezvous *rendezvous, enum drop_reason reason)
{
    rendezvous_count(&rendezvous->drops[reason], 1);
}

/* rendezvous.c */
struct session_ticket rendezvous_ticket(const struct rendezvous *rendezvous, uint64_t handle);

/* receive.c */
void rendezvous_receive(struct rendezvous *rendezvous, const struct received_datagram *datagram);
/* Queues a message to the session's peer. */
void rendezvous_send(struct rendezvous *rendezvous, struct link_session *session,
                     const struct packet *message);
/* `number` is that of the PING that it answers, or 0. */
void rendezvous_send_pong(struct rendezvous *rendezvous, struct link_session *session,
                          uint64_t number);

/* relay.c. `datagram` is the SESSION_DATA or FORWARD that held the RELAY. */
void rendezvous_introduce(struct rendezvous *rendezvous, struct link_session *from,
                          const struct packet *connect);
void rendezvous_relay(struct rendezvous *rendezvous, struct link_session *from,
                      const struct packet *relay, struct span datagram);

/* upkeep.c */
bool rendezvous_is_banned(const struct rendezvous *rendezvous, const struct address *address);
/* Compares a session with the registry. Returns false if that has ended it. */
bool rendezvous_check_session(struct rendezvous *rendezvous, struct link_session *session);
/* Acts on what has changed in the registry and the rules. */
void rendezvous_apply_changes(struct rendezvous *rendezvous);
/* Looks at a part of the sessions for silence and bans. Returns whether more are due at once. */
bool rendezvous_sweep(struct rendezvous *rendezvous);
