/* What the server does with a datagram: STUN, the handshake of a session, and a session's messages.
 *
 * Only STUN is answered without proof. A WELCOME and a CHALLENGE go to an address that has not yet
 * shown that it receives, but each is no larger than the authentic, fresh datagram that it answers.
 * Everything else goes to a live session. */
#include "formats/stun/stun.h"
#include "server/links/state.h"
#include "server/rules/limit_factor.h"

#define CHALLENGE_LIFETIME (30 * SECOND)
#define HELLO_WINDOW (10 * SECOND)

enum {
    HELLOS_PER_WINDOW = 10,
    STUN_PER_SECOND = 20, /* for one network */
    STUN_TOTAL_PER_SECOND = 5000,
    CHALLENGE_BYTES = CIPHER_OVERHEAD + 9,
};

static void send_to(struct rendezvous *rendezvous, struct link_session *session,
                    const struct packet *message, const struct endpoint *to,
                    const struct address *local)
{
    const struct span datagram = cipher_encrypt(
        &session->cipher, PACKET_SESSION_DATA, link_sessions_number(&rendezvous->sessions, session),
        message, udp_port_room(rendezvous->port));
    udp_port_add(rendezvous->port, datagram.length, to, local);
}

void rendezvous_send(struct rendezvous *rendezvous, struct link_session *session,
                     const struct packet *message)
{
    if (session->is_live)
        send_to(rendezvous, session, message, &session->endpoint,
                udp_port_local(rendezvous->port, session->local));
}

void rendezvous_send_pong(struct rendezvous *rendezvous, struct link_session *session,
                          uint64_t number)
{
    const int64_t rate = services_settings(rendezvous->services)->links.relay_rate;
    rendezvous_send(rendezvous, session,
                    &(struct packet){PACKET_PONG, .number = number, .endpoint = session->endpoint,
                                     .code = session->list_version,
                                     .size = (uint32_t)MIN(rate, UINT32_MAX)});
}

static bool take_stun_quota(struct rendezvous *rendezvous, const struct address *address)
{
    const int64_t steady = rendezvous->now.steady;
    /* The total comes first, since it bounds how many forged addresses the quota can hold. */
    if (token_bucket_is_empty(&rendezvous->stun_total, steady))
        return false;
    const struct caller caller = {
        *address, rendezvous->now,
        limit_factor(rendezvous->rules, services_settings(rendezvous->services), address)};
    if (network_quota_take(&rendezvous->stun_callers, &caller, STUN_PER_SECOND, SECOND))
        return false;
    token_bucket_take(&rendezvous->stun_total, 1, STUN_TOTAL_PER_SECOND, steady);
    return true;
}

static void answer_stun(struct rendezvous *rendezvous, const struct received_datagram *datagram)
{
    const size_t length =
        stun_reply(datagram->bytes, &datagram->from, udp_port_room(rendezvous->port));
    if (!length) {
        rendezvous_drop(rendezvous, DROP_MALFORMED);
    } else if (rendezvous_is_banned(rendezvous, &datagram->from.address)) {
        rendezvous_drop(rendezvous, DROP_NOT_ALLOWED);
    } else if (!take_stun_quota(rendezvous, &datagram->from.address)) {
        rendezvous_drop(rendezvous, DROP_RATE_LIMITED);
    } else {
        udp_port_add(rendezvous->port, length, &datagram->from, &datagram->local);
        rendezvous_count(&rendezvous->stun_replies, 1);
    }
}

/* The checks run from the cheapest to the dearest. Returns DROP_REASONS if the HELLO passes. */
static enum drop_reason check_hello(struct rendezvous *rendezvous,
                                    const struct received_datagram *datagram,
                                    const struct packet *hello, struct noise_handshake *handshake)
{
    const int64_t steady = rendezvous->now.steady;
    if (datagram->bytes.length != HELLO_BYTES)
        return DROP_MALFORMED;
    const struct session_ticket ticket = rendezvous_ticket(rendezvous, hello->handle);
    if (!hello_has_ticket(datagram->bytes, &ticket))
        return DROP_FORGED;
    const struct link_session *before = link_sessions_find(&rendezvous->sessions, hello->handle);
    if (before && hello->number <= before->last_hello)
        return DROP_REPLAYED;
    if (rendezvous_is_banned(rendezvous, &datagram->from.address) ||
        !peers_may_have_key(rendezvous->peers, hello->handle, rendezvous->now))
        return DROP_NOT_ALLOWED;
    if (!peer_counts_take(&rendezvous->hellos, &rendezvous->pass_key, hello->handle,
                          HELLOS_PER_WINDOW, HELLO_WINDOW, steady))
        return DROP_RATE_LIMITED;
    return hello_read(handshake, hello) ? DROP_REASONS : DROP_FORGED;
}

static void answer_hello(struct rendezvous *rendezvous, const struct received_datagram *datagram,
                         const struct packet *hello)
{
    struct link_sessions *sessions = &rendezvous->sessions;
    struct noise_handshake handshake = {.own = &rendezvous->key};
    const enum drop_reason reason = check_hello(rendezvous, datagram, hello, &handshake);
    const uint64_t key_id = peers_key_id(rendezvous->peers, hello->handle, &handshake.remote);
    if (reason != DROP_REASONS ||
        peers_check_key(rendezvous->peers, hello->handle, key_id, rendezvous->now) == KEY_UNKNOWN) {
        rendezvous_drop(rendezvous, reason != DROP_REASONS ? reason : DROP_NOT_ALLOWED);
        return;
    }
    struct link_session *before = link_sessions_find(sessions, hello->handle);
    const struct token_bucket relayed = before ? before->relayed : (struct token_bucket){0};
    if (before)
        link_sessions_remove(sessions, before);
    struct link_session *session = link_sessions_add(sessions, hello->handle, key_id);
    session->relayed = relayed;
    session->last_hello = hello->number;
    session->endpoint = datagram->from;
    session->local = udp_port_name_local(rendezvous->port, &datagram->local);
    session->is_awaited = true; /* until its first message, after which the registry is asked */
    if (hello_write_welcome(&handshake, hello, link_sessions_number(sessions, session),
                            &session->cipher.keys, udp_port_room(rendezvous->port)))
        udp_port_add(rendezvous->port, WELCOME_BYTES, &datagram->from, &datagram->local);
    else
        link_sessions_remove(sessions, session);
}

/* Only one who receives at the endpoint can learn this number, so the server need not keep it. */
static uint64_t challenge_for(const struct rendezvous *rendezvous,
                              const struct link_session *session, const struct endpoint *endpoint,
                              int64_t steady)
{
    uint64_t parts[5] = {session->key_id, (uint64_t)(steady / CHALLENGE_LIFETIME), endpoint->port};
    memcpy(&parts[3], endpoint->address.bytes, sizeof endpoint->address.bytes);
    return secret_hash(&rendezvous->pass_key, parts, sizeof parts);
}

/* A session moves to a new endpoint only when the peer has answered a challenge there. */
static void follow_peer(struct rendezvous *rendezvous, struct link_session *session,
                        const struct received_datagram *datagram, const struct packet *message)
{
    const struct endpoint *from = &datagram->from;
    const int64_t steady = rendezvous->now.steady;
    const uint64_t challenge = challenge_for(rendezvous, session, from, steady);
    if (message->kind == PACKET_RESPONSE &&
        (message->number == challenge ||
         message->number ==
             challenge_for(rendezvous, session, from, steady - CHALLENGE_LIFETIME))) {
        session->endpoint = *from;
        session->local = udp_port_name_local(rendezvous->port, &datagram->local);
    } else if (datagram->bytes.length >= CHALLENGE_BYTES) {
        send_to(rendezvous, session, &(struct packet){PACKET_CHALLENGE, .number = challenge}, from,
                &datagram->local);
    }
}

/* Notes that the peer was heard at the session's endpoint. Returns false if the session has ended.
 */
static bool keep_alive(struct rendezvous *rendezvous, struct link_session *session)
{
    session->heard = (uint32_t)(rendezvous->now.steady / SECOND);
    if (session->is_live)
        return true;
    link_sessions_set_live(&rendezvous->sessions, session, true);
    return rendezvous_check_session(rendezvous, session);
}

static void handle_message(struct rendezvous *rendezvous, struct link_session *session,
                           const struct received_datagram *datagram, const struct packet *message)
{
    if (!endpoint_equal(&datagram->from, &session->endpoint)) {
        if (rendezvous_is_banned(rendezvous, &datagram->from.address)) {
            rendezvous_drop(rendezvous, DROP_NOT_ALLOWED);
            return;
        }
        follow_peer(rendezvous, session, datagram, message);
    }
    const bool is_at_endpoint = endpoint_equal(&datagram->from, &session->endpoint);
    if (is_at_endpoint && !keep_alive(rendezvous, session))
        return;
    if (message->kind != PACKET_PING)
        rendezvous->busy_until = rendezvous->now.steady + SECOND;
    switch (message->kind) {
    case PACKET_PING:
    case PACKET_RESPONSE:
        if (is_at_endpoint)
            rendezvous_send_pong(rendezvous, session, message->number);
        break;
    case PACKET_CONNECT:
        rendezvous_introduce(rendezvous, session, message);
        break;
    case PACKET_RELAY:
        rendezvous_relay(rendezvous, session, message, datagram->bytes);
        break;
    case PACKET_END:
        link_sessions_set_live(&rendezvous->sessions, session, false);
        break;
    default:
        rendezvous_drop(rendezvous, DROP_MALFORMED);
    }
}

static void receive_data(struct rendezvous *rendezvous, const struct received_datagram *datagram,
                         const struct packet *data)
{
    static const enum drop_reason reasons[] = {[CIPHER_FORGED] = DROP_FORGED,
                                               [CIPHER_REPLAYED] = DROP_REPLAYED,
                                               [CIPHER_UNREADABLE] = DROP_MALFORMED};
    struct link_session *session = link_sessions_get(&rendezvous->sessions, data->index);
    if (!session) {
        rendezvous_drop(rendezvous, DROP_NO_SESSION);
        return;
    }
    uint8_t plain[MAX_DATAGRAM_BYTES];
    struct packet message;
    const enum cipher_result result =
        cipher_decrypt(&session->cipher, REPLAY_WINDOW(session->window), data, plain, &message);
    if (result == CIPHER_OK)
        handle_message(rendezvous, session, datagram, &message);
    else
        rendezvous_drop(rendezvous, reasons[result]);
}

void rendezvous_receive(struct rendezvous *rendezvous, const struct received_datagram *datagram)
{
    struct packet packet;
    if (datagram->bytes.length > MAX_DATAGRAM_BYTES)
        rendezvous_drop(rendezvous, DROP_OVERSIZED);
    else if (stun_is_message(datagram->bytes))
        answer_stun(rendezvous, datagram);
    else if (!packet_read(datagram->bytes, &packet) ||
             (packet.kind != PACKET_HELLO && packet.kind != PACKET_SESSION_DATA &&
              packet.kind != PACKET_FORWARD))
        rendezvous_drop(rendezvous, DROP_MALFORMED);
    else if (packet.kind == PACKET_HELLO)
        answer_hello(rendezvous, datagram, &packet);
    else
        receive_data(rendezvous, datagram, &packet);
}
