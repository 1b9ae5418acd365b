#include "client/lib/links/events.h"

#include <stdio.h>
#include <stdlib.h>

#define KEEP_ALIVE_INTERVAL (25 * SECOND)
#define BLOCKED_AFTER (5 * SECOND)
#define UNNEEDED_AFTER MINUTE

enum {
    FIRST_RETRY = 400, /* milliseconds */
    PINGS_BEFORE_HELLO = 3,
    HELLOS_PER_ENDPOINT = 2,
    QUICK_HELLOS = 16,
    /* A server that has crashed may have lost the registration, and then ignores a HELLO. */
    HELLOS_PER_RENEWAL = 4,
};

static void fail(struct link_node *node, const char *code, const char *failure, const char *detail)
{
    if (node->session.failure != failure)
        events_add_error(node, code, detail);
    node->session.failure = failure;
}

static void start_opening(struct link_node *node, struct server_session *session)
{
    if (session->is_opening)
        return;
    session->is_opening = true;
    session->hellos = 0;
    session->next_hello = node->now;
}

struct server_session *session_of(struct link_node *node, uint16_t via)
{
    for (size_t i = 0; via && i < node->other_count; i++)
        if (node->other_sessions[i].number == via)
            return &node->other_sessions[i];
    return &node->session;
}

bool session_is_at(const struct link_node *node, const struct endpoint *endpoint, uint16_t *via)
{
    for (size_t i = 0; i < node->other_count; i++) {
        const struct server_session *other = &node->other_sessions[i];
        if (other->has_keys && endpoint_equal(endpoint, &other->server)) {
            *via = other->number;
            return true;
        }
    }
    return endpoint_equal(endpoint, &node->session.server);
}

static void send_in(struct link_node *node, struct server_session *session,
                    const struct packet *message)
{
    uint8_t datagram[MAX_DATAGRAM_BYTES];
    const bool holds_link_data =
        message->kind == PACKET_RELAY && span_bytes(message->rest)[0] == PACKET_LINK_DATA;
    const enum packet_kind kind = holds_link_data ? PACKET_FORWARD : PACKET_SESSION_DATA;
    if (session->has_keys)
        node->host.send(node->host.context, &session->server,
                        cipher_encrypt(&session->cipher, kind, session->index, message, datagram));
}

static void end(struct link_node *node, struct server_session *session)
{
    send_in(node, session, &(struct packet){PACKET_END});
    session->has_keys = session->is_opening = false;
}

void session_say_goodbye(struct link_node *node)
{
    end(node, &node->session);
    for (size_t i = 0; i < node->other_count; i++)
        end(node, &node->other_sessions[i]);
}

static void set_server(struct server_session *session, const struct link_server *server,
                       const struct link_lease *lease)
{
    snprintf(session->name, sizeof session->name, "%s", server->name);
    session->number = server->number;
    /* A look-up that fails is no reason to forget the last one. */
    if (server->endpoint_count) {
        memcpy(session->endpoints, server->endpoints, sizeof session->endpoints);
        session->endpoint_count = server->endpoint_count;
    }
    session->server_key = lease->server_key;
    session->ticket = lease->ticket;
}

/* Sessions go on by their servers' numbers, also one that was or becomes this peer's own. */
static void rearrange(struct link_node *node, const struct link_lease *lease)
{
    struct server_session *others = memory_alloc(lease->other_count + 1, sizeof *others);
    for (size_t i = 0; i < lease->other_count; i++) {
        const struct server_session *before = session_of(node, lease->others[i].number);
        if (before->number == lease->others[i].number)
            others[i] = *before;
        others[i].blocked_at = 0;
        set_server(&others[i], &lease->others[i], lease);
    }
    const uint16_t before = node->session.number;
    const uint16_t own = lease->rendezvous.number;
    if (before && own && own != before) {
        const struct server_session *open = session_of(node, own);
        node->session = open->number == own ? *open : (struct server_session){0};
        LIST_EACH (each, &node->links) {
            struct peer_link *link = CONTAINER_OF(each, struct peer_link, in_node);
            link->via = link->via ? link->via : before;
        }
        session_check(node, 0);
    }
    free(node->other_sessions);
    node->other_sessions = others;
    node->other_count = lease->other_count;
}

void session_set_lease(struct link_node *node, const struct link_lease *lease)
{
    struct server_session *session = &node->session;
    if (!lease->rendezvous.name) {
        session->is_opening = session->has_keys = false;
        fail(node, "links_off", "the server has no links",
             "the server runs without links between peers (links.listen)");
        return;
    }
    rearrange(node, lease);
    if (!session->has_keys || !public_key_equal(&session->server_key, &lease->server_key))
        start_opening(node, session);
    set_server(session, &lease->rendezvous, lease);
    /* The server answers over HTTP, so silence from now on is the network's doing. In a cluster,
     * it may also have died a moment ago. */
    if (session->is_opening) {
        const int64_t patience = node->other_count ? 4 * BLOCKED_AFTER : BLOCKED_AFTER;
        session->next_hello = node->now;
        session->blocked_at = session->blocked_at ? session->blocked_at : node->now + patience;
    }
}

static void send_hello(struct link_node *node, struct server_session *session)
{
    const int64_t longest = session->hellos < QUICK_HELLOS ? 3 * SECOND : 30 * SECOND;
    const int64_t wait = MIN((int64_t)FIRST_RETRY << MIN(session->hellos, 10), longest);
    session->next_hello =
        node->now + wait + (int64_t)random_below(&node->random, (uint64_t)wait / 2);

    uint8_t hello[HELLO_BYTES];
    session->handshake = (struct noise_handshake){&node->key, session->server_key};
    session->hello_number = ++node->hellos;
    if (session->endpoint_count && hello_write(&session->handshake, node->handle,
                                               session->hello_number, &session->ticket, hello)) {
        const size_t turn = (size_t)session->hellos / HELLOS_PER_ENDPOINT;
        session->hello_to = session->endpoints[turn % session->endpoint_count];
        node->host.send(node->host.context, &session->hello_to, span_of_bytes(hello, sizeof hello));
    }
    if (++session->hellos % HELLOS_PER_RENEWAL == 0 && session->hellos <= QUICK_HELLOS &&
        session == &node->session)
        node->host.renew_lease(node->host.context);
}

static void send_ping(struct link_node *node, struct server_session *session)
{
    session->unanswered++;
    session->next_ping = node->now + FIRST_RETRY + 2 * session->round_trip;
    /* The number is the time, which the PONG repeats. It must not be 0. */
    send_in(node, session, &(struct packet){PACKET_PING, .number = (uint64_t)node->now + 1});
}

static void report_blocked(struct link_node *node)
{
    const struct server_session *session = &node->session;
    char detail[sizeof session->name + 160];
    snprintf(detail, sizeof detail,
             session->endpoint_count
                 ? "nothing answers at UDP %s. A firewall blocks UDP, on this side or at the server"
                 : "the server's UDP address %s cannot be found",
             session->name);
    fail(node, "udp_blocked", "UDP is blocked", detail);
}

static void tick(struct link_node *node, struct server_session *session)
{
    if (session->has_keys && !session->is_opening && node->now >= session->next_ping) {
        if (session->unanswered < PINGS_BEFORE_HELLO)
            send_ping(node, session);
        else
            start_opening(node, session);
    }
    if (!session->is_opening)
        return;
    if (node->now >= session->next_hello)
        send_hello(node, session);
    if (session->blocked_at && node->now >= session->blocked_at)
        report_blocked(node);
}

void session_tick(struct link_node *node)
{
    tick(node, &node->session);
    if (!node->other_count)
        return;
    LIST_EACH (each, &node->links) {
        struct server_session *session =
            session_of(node, CONTAINER_OF(each, struct peer_link, in_node)->via);
        session->needed_at = node->now;
        if (session != &node->session && !session->has_keys)
            start_opening(node, session);
    }
    for (size_t i = 0; i < node->other_count; i++) {
        struct server_session *other = &node->other_sessions[i];
        if (node->now - other->needed_at > UNNEEDED_AFTER)
            end(node, other);
        tick(node, other);
    }
}

static bool take_welcome(struct link_node *node, struct server_session *session,
                         const struct packet *welcome)
{
    struct noise_keys keys;
    if (!session->is_opening || !session->hellos || welcome->number != session->hello_number ||
        !hello_read_welcome(&session->handshake, welcome, &keys, &session->index))
        return false;
    session->cipher = (struct cipher){keys};
    memset(session->window, 0, sizeof session->window);
    session->server = session->hello_to;
    session->has_keys = true;
    session->is_opening = false;
    session->failure = NULL;
    session->blocked_at = session->unanswered = session->list_version = 0;
    send_ping(node, session);
    return true;
}

static void take_pong(struct link_node *node, struct server_session *session,
                      const struct packet *pong)
{
    if (pong->number && pong->number <= (uint64_t)node->now + 1)
        session->round_trip = MIN(node->now + 1 - (int64_t)pong->number, 2 * SECOND);
    if (pong->number) {
        session->unanswered = 0;
        session->answered_at = node->now;
        session->next_ping = node->now + KEEP_ALIVE_INTERVAL;
    }
    session->relay_rate = pong->size;
    if (session != &node->session)
        return;
    if (pong->code != session->list_version)
        node->host.renew_lease(node->host.context);
    session->list_version = pong->code;

    const bool has_moved = !endpoint_equal(&session->public_endpoint, &pong->endpoint);
    if (session->public_endpoint.port &&
        !address_equal(&session->public_endpoint.address, &pong->endpoint.address))
        node->host.renew_lease(node->host.context);
    session->public_endpoint = pong->endpoint;
    if (has_moved)
        LIST_EACH (each, &node->links)
            paths_search(CONTAINER_OF(each, struct peer_link, in_node));
}

bool session_receive(struct link_node *node, uint16_t via, const struct packet *datagram,
                     uint8_t plain[static MAX_DATAGRAM_BYTES], struct packet *message)
{
    if (datagram->kind == PACKET_WELCOME) {
        bool is_taken = take_welcome(node, &node->session, datagram);
        for (size_t i = 0; i < node->other_count && !is_taken; i++)
            is_taken = take_welcome(node, &node->other_sessions[i], datagram);
        /* The answer to an earlier HELLO is only late. */
        node->dropped += !is_taken && datagram->number >= node->hellos;
        return false;
    }
    struct server_session *session = session_of(node, via);
    if (!session->has_keys || cipher_decrypt(&session->cipher, REPLAY_WINDOW(session->window),
                                             datagram, plain, message) != CIPHER_OK) {
        node->dropped++;
        return false;
    }
    if (message->kind == PACKET_PONG) {
        take_pong(node, session, message);
    } else if (message->kind == PACKET_CHALLENGE) {
        send_in(node, session, &(struct packet){PACKET_RESPONSE, .number = message->number});
    } else if (message->kind == PACKET_END) {
        session->has_keys = false;
        start_opening(node, session);
        /* A server that stops tells all its peers at once. */
        session->next_hello = node->now + (int64_t)random_below(&node->random, SECOND);
    } else {
        return true;
    }
    return false;
}

void session_send(struct link_node *node, uint16_t via, const struct packet *message)
{
    send_in(node, session_of(node, via), message);
}

static void check_soon(const struct link_node *node, struct server_session *session)
{
    if (!session->unanswered)
        session->next_ping = MIN(session->next_ping, MAX(node->now, session->answered_at + SECOND));
}

void session_check(struct link_node *node, uint16_t via)
{
    check_soon(node, &node->session);
    check_soon(node, session_of(node, via));
}
