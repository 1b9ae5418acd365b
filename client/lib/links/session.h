/* A peer's session with the server, which keeps the NAT open and carries introductions and relayed
 * datagrams. It opens again by itself when the server stops answering.
 *
 * In a cluster, two peers can only be introduced and relayed by a server with which both have a
 * session. So a peer also opens one with another server, for as long as a link needs it. A session
 * is named by `via`: the other server's number, or 0 for this peer's own.
 *
 * The caller holds the node's lock. */
#pragma once

#include "client/lib/links/node.h"

/* A zeroed one waits for the first lease. */
struct server_session {
    uint16_t number;   /* the server's, in a cluster */
    int64_t needed_at; /* with another server: when a link last went by way of it */
    char name[280];    /* the rendezvous, for messages */
    struct endpoint endpoints[LINK_MAX_SERVER_ENDPOINTS];
    size_t endpoint_count;
    struct public_key server_key;
    struct session_ticket ticket;
    const char *failure; /* why no link can open now, or NULL */

    /* The handshake. An earlier session stays in use until it succeeds. */
    bool is_opening;
    struct noise_handshake handshake;
    uint64_t hello_number;
    struct endpoint hello_to;
    int64_t hellos; /* sent since the last session */
    int64_t next_hello;
    int64_t blocked_at; /* when to tell the game that UDP is blocked, or 0 */

    bool has_keys;
    struct cipher cipher;
    uint64_t window[8];
    uint32_t index;
    struct endpoint server;
    int64_t next_ping;
    int64_t answered_at;
    int unanswered;
    int64_t round_trip;

    /* What the server last said. */
    struct endpoint public_endpoint; /* this peer's. Zero until it is known */
    uint8_t list_version;
    int64_t relay_rate; /* bytes a second, or 0 for no limit */
};

void session_set_lease(struct link_node *node, const struct link_lease *lease);
void session_tick(struct link_node *node);

/* Ends all sessions. */
void session_say_goodbye(struct link_node *node);

/* Returns the session of a `via`, which is the own one for a number that the lease lacks. */
struct server_session *session_of(struct link_node *node, uint16_t via);

/* Returns whether the endpoint is a server's with which there is a session, and if so sets `via`.
 */
bool session_is_at(const struct link_node *node, const struct endpoint *endpoint, uint16_t *via);

/* Takes a WELCOME or SESSION_DATA. Returns true if that gives a message about a link, whose `rest`
 * points into `plain`. */
bool session_receive(struct link_node *node, uint16_t via, const struct packet *datagram,
                     uint8_t plain[static MAX_DATAGRAM_BYTES], struct packet *message);

/* Does nothing while there is no session. */
void session_send(struct link_node *node, uint16_t via, const struct packet *message);

/* Finds out soon whether the own session and that one still work, and what this peer's public
 * endpoint is. */
void session_check(struct link_node *node, uint16_t via);
