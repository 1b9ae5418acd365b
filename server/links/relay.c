/* Introduces two peers, and relays their datagrams, which they have encrypted for each other. */
#include "server/links/state.h"

enum {
    CONNECTS_PER_SECOND = 100,
    MAX_HANDSHAKE_BYTES = 256,
    HALF_USED = 500, /* of a token bucket */
};

/* It is the same in both directions, and changes when either peer takes a new key. */
static uint64_t pass_for(const struct rendezvous *rendezvous, const struct link_session *a,
                         const struct link_session *b)
{
    const uint64_t ids[] = {MIN(a->key_id, b->key_id), MAX(a->key_id, b->key_id)};
    return secret_hash(&rendezvous->pass_key, ids, sizeof ids);
}

static void refuse(struct rendezvous *rendezvous, struct link_session *from,
                   const struct packet *request, enum refusal refusal)
{
    const bool is_absent = refusal == REFUSAL_ABSENT || refusal == REFUSAL_STARTING;
    rendezvous_drop(rendezvous, is_absent ? DROP_NO_SESSION : DROP_NOT_ALLOWED);
    rendezvous_send(rendezvous, from,
                    &(struct packet){PACKET_REFUSAL, .handle = request->handle,
                                     .pass = request->pass, .code = refusal});
}

/* Tells `session` about the other party. */
static void send_introduction(struct rendezvous *rendezvous, struct link_session *session,
                              const struct link_session *other, const struct link_party *party,
                              struct span handshake)
{
    struct packet introduction = {PACKET_INTRODUCTION, .handle = party->handle,
                                  .pass = pass_for(rendezvous, session, other), .key = party->key,
                                  .rest = handshake};
    if (!party->relay_only)
        introduction.endpoint = other->endpoint;
    rendezvous_send(rendezvous, session, &introduction);
}

static bool holds_key(const struct rendezvous *rendezvous, const struct link_session *session,
                      const struct link_party *party)
{
    return session && session->is_live &&
           session->key_id == peers_key_id(rendezvous->peers, party->handle, &party->key);
}

void rendezvous_introduce(struct rendezvous *rendezvous, struct link_session *from,
                          const struct packet *connect)
{
    const int64_t steady = rendezvous->now.steady;
    if (connect->rest.length > MAX_HANDSHAKE_BYTES) {
        rendezvous_drop(rendezvous, DROP_OVERSIZED);
        return;
    }
    if (!peer_counts_take(&rendezvous->connects, &rendezvous->pass_key, from->handle,
                          CONNECTS_PER_SECOND, SECOND, steady)) {
        rendezvous_drop(rendezvous, DROP_RATE_LIMITED);
        return;
    }

    struct link_party caller = {from->handle};
    struct link_party wanted = {connect->handle};
    struct link_session *to = link_sessions_find(&rendezvous->sessions, wanted.handle);
    if (!peers_may_link(rendezvous->peers, &caller, &wanted, rendezvous->now) ||
        !holds_key(rendezvous, from, &caller)) {
        refuse(rendezvous, from, connect, REFUSAL_STRANGER);
    } else if (!holds_key(rendezvous, to, &wanted) && wanted.other_rendezvous) {
        rendezvous_send(rendezvous, from,
                        &(struct packet){PACKET_REFUSAL, .handle = wanted.handle,
                                         .pass = wanted.other_rendezvous,
                                         .code = REFUSAL_ELSEWHERE});
    } else if (!holds_key(rendezvous, to, &wanted)) {
        /* After a restart, an idle peer notices only at its next keep-alive. */
        const bool is_starting = steady < rendezvous->started + KEEP_ALIVE_INTERVAL + 5 * SECOND;
        refuse(rendezvous, from, connect, is_starting ? REFUSAL_STARTING : REFUSAL_ABSENT);
    } else {
        send_introduction(rendezvous, from, to, &wanted, (struct span){0});
        if (connect->rest.length) {
            send_introduction(rendezvous, to, from, &caller, connect->rest);
            rendezvous_count(&rendezvous->introductions, 1);
        }
    }
}

/* The second half of the total is kept for peers that have used less than half of their own, so
 * that a few who send much do not silence the rest. */
static bool take_relay_quota(struct rendezvous *rendezvous, struct link_session *from, size_t size)
{
    const struct settings *settings = services_settings(rendezvous->services);
    const int64_t steady = rendezvous->now.steady;
    const int64_t own = token_bucket_used(&from->relayed, steady);
    const int64_t total = token_bucket_used(&rendezvous->relay_total, steady);
    if (own >= SECOND || total >= SECOND || (own >= HALF_USED && total >= HALF_USED))
        return false;
    token_bucket_take(&from->relayed, (int64_t)size, settings->links.relay_rate, steady);
    token_bucket_take(&rendezvous->relay_total, (int64_t)size, settings->links.relay_total, steady);
    return true;
}

/* A LINK_DATA names its link and proves its sender by itself, so it is passed on as it is. */
static void forward(struct rendezvous *rendezvous, const struct link_session *to,
                    struct span datagram)
{
    memcpy(udp_port_room(rendezvous->port), datagram.data, datagram.length);
    udp_port_add(rendezvous->port, datagram.length, &to->endpoint,
                 udp_port_local(rendezvous->port, to->local));
}

void rendezvous_relay(struct rendezvous *rendezvous, struct link_session *from,
                      const struct packet *relay, struct span datagram)
{
    const size_t size = datagram.length;
    struct link_session *to = link_sessions_find(&rendezvous->sessions, relay->handle);
    if (!to || !to->is_live) {
        rendezvous_drop(rendezvous, DROP_NO_SESSION);
    } else if (relay->pass != pass_for(rendezvous, from, to)) {
        refuse(rendezvous, from, relay, REFUSAL_STALE);
    } else if (!take_relay_quota(rendezvous, from, size)) {
        rendezvous_drop(rendezvous, DROP_RATE_LIMITED);
    } else {
        struct packet forwarded = *relay;
        forwarded.handle = from->handle;
        if (span_bytes(datagram)[0] == PACKET_FORWARD)
            forward(rendezvous, to, relay->rest);
        else
            rendezvous_send(rendezvous, to, &forwarded);
        rendezvous_count(&rendezvous->relayed_bytes, size);
        rendezvous_count(&rendezvous->relayed_datagrams, 1);
    }
}
