/* Opens a link through the server. The initiator sends CONNECT with the first Noise message, the
 * server introduces both peers to each other, and the responder relays an ACCEPT with the second.
 * Only the initiator repeats. If both initiate at once, the one with the lower handle wins. */
#include "base/big_endian.h"
#include "client/lib/links/peer_link.h"

#define PROLOGUE_TEXT "muster link 1"
/* A peer whose NAT has forgotten it can be reached again after its next keep-alive. */
#define OPENING_LIMIT (35 * SECOND)
/* A peer that has just registered has no session for a moment. */
#define REFUSAL_GRACE (3 * SECOND)

enum {
    FIRST_RETRY = 250, /* milliseconds */
    HELLOS_BEFORE_ASKING_AGAIN = 3,
    LINKS_PER_MINUTE = 30, /* that one peer may open */
};

struct link_prologue {
    uint8_t bytes[sizeof PROLOGUE_TEXT - 1 + 16];
};

static struct link_prologue prologue_of(uint64_t initiator, uint64_t responder)
{
    struct link_prologue prologue = {PROLOGUE_TEXT};
    big_endian_put(big_endian_put(prologue.bytes + strlen(PROLOGUE_TEXT), 8, initiator), 8,
                   responder);
    return prologue;
}

static struct span write_payload(struct peer_link *link, uint8_t out[static LINK_PAYLOAD_BYTES])
{
    big_endian_put(big_endian_put(out, 4, link->index), 8, ++link->node->serial);
    return span_of_bytes(out, LINK_PAYLOAD_BYTES);
}

static void read_payload(struct peer_link *link, const uint8_t payload[static LINK_PAYLOAD_BYTES])
{
    link->remote_index = (uint32_t)big_endian_get(payload, 4);
    link->handshake.remote_serial = big_endian_get(payload + 4, 8);
}

static void write_first(struct peer_link *link, const struct public_key *key)
{
    struct link_handshake *handshake = &link->handshake;
    const struct link_prologue prologue = prologue_of(link->node->handle, link->handle);
    const struct key_pair ephemeral = key_pair_random();
    uint8_t payload[LINK_PAYLOAD_BYTES];
    handshake->noise = (struct noise_handshake){&link->node->key, *key};
    handshake->has_first =
        noise_write_first(&handshake->noise, &ephemeral, span_of_bytes(&prologue, sizeof prologue),
                          write_payload(link, payload), handshake->first);
    handshake->next_try = link->node->now;
    link->has_work = true;
    if (!handshake->has_first)
        peer_link_end(link, "the peer's key is invalid", 0);
}

/* The answer is an INTRODUCTION if the own server reaches the peer, and else names another. */
void handshake_find_server(struct peer_link *link)
{
    struct link_node *node = link->node;
    if ((!node->other_count && !link->via) || node->now < link->handshake.next_search)
        return;
    link->handshake.next_search = node->now + SECOND;
    session_send(node, 0, &(struct packet){PACKET_CONNECT, .handle = link->handle});
}

void handshake_tick(struct peer_link *link)
{
    struct link_node *node = link->node;
    struct link_handshake *handshake = &link->handshake;
    if (node->session.failure)
        peer_link_end(link, node->session.failure, 0);
    else if (node->now - handshake->started_at > OPENING_LIMIT)
        peer_link_end(
            link,
            node->session.has_keys ? "the peer does not answer" : "the server does not answer", 0);
    const struct server_session *session = session_of(node, link->via);
    if (session->is_opening && session->hellos >= HELLOS_BEFORE_ASKING_AGAIN)
        handshake_find_server(link);
    if (link->ending || !session->has_keys || node->now < handshake->next_try)
        return;
    const struct link_contact *contact = link_node_contact(node, link->handle);
    if (contact && !handshake->has_first)
        write_first(link, &contact->key);
    if (handshake->tries >= 2)
        session_check(node, link->via);
    /* Without the other's key, a CONNECT only asks for that. */
    session_send(
        node, link->via,
        &(struct packet){
            PACKET_CONNECT, .handle = link->handle,
            .rest = span_of_bytes(handshake->first, handshake->has_first ? LINK_FIRST_BYTES : 0)});
    handshake->next_try =
        node->now + (FIRST_RETRY << MIN(handshake->tries, 2)) + 2 * session->round_trip;
    handshake->tries++;
}

static void relay(struct link_node *node, uint16_t via, const struct packet *introduction,
                  const struct packet *answer)
{
    uint8_t bytes[MAX_PACKET_HEAD_BYTES + LINK_SECOND_BYTES];
    session_send(node, via,
                 &(struct packet){PACKET_RELAY, .handle = introduction->handle,
                                  .pass = introduction->pass, .rest = packet_write(answer, bytes)});
}

static void send_second(struct peer_link *link, const struct packet *introduction)
{
    relay(link->node, link->via, introduction,
          &(struct packet){PACKET_ACCEPT,
                           .rest = span_of_bytes(link->handshake.second, LINK_SECOND_BYTES)});
}

static void decline(struct link_node *node, uint16_t via, const struct packet *introduction,
                    enum goodbye code)
{
    relay(node, via, introduction, &(struct packet){PACKET_DECLINE, .code = code});
}

/* Returns false, and may decline, if the peer's first message is not worth reading. */
static bool admits(struct link_node *node, uint16_t via, const struct packet *introduction)
{
    const uint64_t handle = introduction->handle;
    if (link_node_has_cut_off(node, handle) ||
        quota_wait(&node->handshakes, handle, LINKS_PER_MINUTE, node->now)) {
        decline(node, via, introduction, GOODBYE_CUT_OFF);
        return false;
    }
    if (node->is_closing || (node->held_bytes >= MAX_HELD && !peer_link_find(node, handle))) {
        decline(node, via, introduction, node->is_closing ? GOODBYE_CLOSED : GOODBYE_FULL);
        return false;
    }
    quota_use(&node->handshakes, handle, MINUTE, node->now);
    return true;
}

static void respond(struct link_node *node, uint16_t via, const struct packet *introduction)
{
    const struct link_prologue prologue = prologue_of(introduction->handle, node->handle);
    struct noise_handshake noise = {&node->key};
    uint8_t payload[LINK_PAYLOAD_BYTES];
    if (!noise_read_first(&noise, span_of_bytes(&prologue, sizeof prologue), introduction->rest,
                          payload, sizeof payload) ||
        !public_key_equal(&noise.remote, &introduction->key)) {
        node->dropped++;
        return;
    }
    struct peer_link *link = peer_link_find(node, introduction->handle);
    if (link && link->association && link->pass == introduction->pass &&
        big_endian_get(payload + 4, 8) <= link->handshake.remote_serial)
        return;
    if (link && link->is_confirmed)
        peer_link_end(link, "the peer has opened a new link", 0);
    if (peer_link_need(node, introduction->handle, &link) != MUSTER_OK) {
        decline(node, via, introduction, GOODBYE_FULL);
        return;
    }
    struct link_handshake *handshake = &link->handshake;
    read_payload(link, payload);
    const struct key_pair ephemeral = key_pair_random();
    struct noise_keys keys;
    if (!noise_write_second(&noise, &ephemeral, write_payload(link, payload), handshake->second,
                            &keys)) {
        peer_link_end(link, "the peer's key is invalid", 0);
        return;
    }
    memcpy(handshake->first, introduction->rest.data, LINK_FIRST_BYTES);
    handshake->has_first = false;
    handshake->introduced = introduction->endpoint;
    link->pass = introduction->pass;
    link->via = via;
    send_second(link, introduction);
    peer_link_use_keys(link, &keys);
}

static void take_introduction(struct link_node *node, uint16_t via,
                              const struct packet *introduction)
{
    struct peer_link *link = peer_link_find(node, introduction->handle);
    const bool is_opening = link && !link->association && !link->ending;
    if (link && (is_opening || link->pass == introduction->pass))
        link->via = via;
    if (is_opening) {
        link->pass = introduction->pass;
        link->handshake.introduced = introduction->endpoint;
        if (!link->handshake.has_first ||
            !public_key_equal(&link->handshake.noise.remote, &introduction->key))
            write_first(link, &introduction->key);
    }
    if (introduction->rest.length != LINK_FIRST_BYTES ||
        (is_opening && node->handle < link->handle))
        return;
    if (link && link->association && !link->ending &&
        memcmp(link->handshake.first, introduction->rest.data, LINK_FIRST_BYTES) == 0)
        send_second(link, introduction);
    else if (admits(node, via, introduction))
        respond(node, via, introduction);
}

static void take_accept(struct peer_link *link, const struct packet *relayed,
                        const struct packet *accept)
{
    uint8_t payload[LINK_PAYLOAD_BYTES];
    struct noise_keys keys;
    /* Without the introduction, which may have been lost, the peer would seem to be relay only. */
    if (link->association || !link->handshake.has_first || link->pass != relayed->pass)
        return;
    if (!noise_read_second(&link->handshake.noise, accept->rest, payload, sizeof payload, &keys)) {
        link->node->dropped++;
        return;
    }
    read_payload(link, payload);
    peer_link_use_keys(link, &keys);
    peer_link_confirm(link);
}

static void take_relayed(struct peer_link *link, uint16_t via, const struct packet *relayed)
{
    struct packet datagram = {PACKET_KINDS};
    const bool is_valid = packet_read(relayed->rest, &datagram);
    if (is_valid && datagram.kind == PACKET_LINK_DATA && datagram.index == link->index)
        peer_link_receive(link, &datagram, NULL, via);
    else if (is_valid && datagram.kind == PACKET_ACCEPT)
        take_accept(link, relayed, &datagram);
    else if (is_valid && datagram.kind == PACKET_DECLINE && !link->association)
        peer_link_end(link, peer_link_goodbye_reason(datagram.code), 0);
    else
        link->node->dropped++;
}

static void go_elsewhere(struct peer_link *link, uint16_t number)
{
    struct link_node *node = link->node;
    const bool is_known = session_of(node, number)->number == number;
    if (!is_known)
        node->host.renew_lease(node->host.context);
    /* Not each time, since two servers may for a moment point at each other. */
    if (is_known && link->handshake.tries == 1)
        link->handshake.next_try = node->now;
    link->via = number;
}

static void take_refusal(struct peer_link *link, const struct packet *refusal)
{
    struct link_node *node = link->node;
    if (refusal->code == REFUSAL_ELSEWHERE)
        go_elsewhere(link, (uint16_t)refusal->pass);
    if (refusal->code == REFUSAL_STALE && link->association && refusal->pass == link->pass)
        peer_link_end(link, "the peer has started anew", 0);
    if (link->association || node->now - link->handshake.started_at < REFUSAL_GRACE)
        return;
    if (refusal->code == REFUSAL_ABSENT)
        peer_link_end(link, "the peer has no session with the server", 0);
    if (refusal->code == REFUSAL_STRANGER) {
        peer_link_end(link, "the peer is neither a contact nor a listed server", 0);
        if (link_node_contact(node, link->handle))
            node->host.renew_lease(node->host.context);
    }
}

void handshake_receive(struct link_node *node, uint16_t via, const struct packet *message)
{
    struct peer_link *link = peer_link_find(node, message->handle);
    if (message->kind == PACKET_INTRODUCTION)
        take_introduction(node, via, message);
    else if (message->kind == PACKET_RELAY && link)
        take_relayed(link, via, message);
    else if (message->kind == PACKET_REFUSAL && link)
        take_refusal(link, message);
}
