/* The node: one peer's side of the link protocol (docs/link-protocol.md).
 *
 *     session.c      the sessions with the server, and with others of its cluster
 *     peer_link.c    one link: its handshake, its datagrams and its end
 *     paths.c        chooses between the relay and a direct path
 *     stream.c       a link's reliable frames, over association.h, within limits on memory
 *     departures.c   teleports from this peer, and arrivals.c those to it
 *     events.c       what waits for the game, and the calls of its callbacks
 *
 * The node has no socket, thread or clock. Its owner (runner.h) passes it datagrams and the time,
 * and it sends through the owner. The game's thread queues work and takes events.
 *
 * Any thread may call these functions, which take the node's lock. It is released during the game's
 * callbacks. Under it, only usrsctp's lock and that of the HTTP worker are taken. */
#pragma once

#include "base/clock.h"
#include "client/lib/muster.h"
#include "formats/links/hello.h"

enum {
    LINK_MAX_CONTACTS = 30,
    LINK_MAX_SERVER_ENDPOINTS = 4,
};

struct link_node;

/* The node calls these under its lock. */
struct link_host {
    void *context;
    uint16_t port;
    void (*send)(void *context, const struct endpoint *to, struct span datagram);
    size_t (*local_addresses)(void *context, struct address *addresses, size_t max);
    void (*renew_lease)(void *context); /* asks for a registration soon */
    void (*wake)(void *context);        /* asks for a link_node_tick() soon */
};

struct link_contact {
    uint64_t handle;
    struct public_key key;
};

/* A server's UDP port. */
struct link_server {
    uint16_t number; /* in a cluster, or else 0 */
    const char *name;
    struct endpoint endpoints[LINK_MAX_SERVER_ENDPOINTS];
    size_t endpoint_count;
};

/* What a registration's reply says. */
struct link_lease {
    uint64_t handle;
    struct link_server rendezvous;    /* its name is NULL if the server has no links */
    const struct link_server *others; /* the other servers of a cluster */
    size_t other_count;
    struct public_key server_key;
    struct session_ticket ticket;
    struct link_contact contacts[LINK_MAX_CONTACTS];
    size_t contact_count;
};

/* Of `options`, it uses `user` and `on_error`. */
struct link_node *link_node_new(const struct muster_options *options,
                                const struct muster_link_options *link_options,
                                const struct link_host *host, int64_t steady);
/* Closes all links and the session. Neither this nor link_node_free() calls a callback. */
void link_node_say_goodbye(struct link_node *node);
void link_node_free(struct link_node *node);

/* It is new for each node. */
const struct public_key *link_node_key(const struct link_node *node);

void link_node_set_lease(struct link_node *node, const struct link_lease *lease);

/* Takes a datagram. A link_node_tick() must follow, after any number of them. */
void link_node_receive(struct link_node *node, const struct endpoint *from, struct span datagram,
                       int64_t steady);

/* Does what is due, and returns the milliseconds until it should be called again. */
int64_t link_node_tick(struct link_node *node, int64_t steady);

/* Calls the game's callbacks for the events that are pending. */
void link_node_poll(struct link_node *node);

/* From now on, refuses every creature, also those that wait for the game. */
void link_node_start_closing(struct link_node *node);
/* Whether all that was queued for peers that still answer has been acknowledged. */
bool link_node_is_flushed(struct link_node *node);

/* These are the functions of muster.h, after their arguments have been checked. */
enum muster_status link_node_connect(struct link_node *node, uint64_t handle);
void link_node_disconnect(struct link_node *node, uint64_t handle, int64_t refused_for);
enum muster_status link_node_send(struct link_node *node, uint64_t handle, struct span message,
                                  bool reliable);
enum muster_path link_node_path(struct link_node *node, uint64_t handle, int64_t *round_trip);
uint64_t link_node_dropped(struct link_node *node);
/* `to` is NULL for a random contact. */
enum muster_status link_node_teleport(struct link_node *node, const uint64_t *to,
                                      const struct muster_creature *creature);
