/* The private state of a node, shared by the files that implement node.h. Unless a comment says
 * otherwise, the caller of a function that takes a node or one of its parts holds the node's lock.
 */
#pragma once

#include "base/list.h"
#include "base/os/thread.h"
#include "base/quota.h"
#include "base/random.h"
#include "base/token_bucket.h"
#include "client/lib/links/node.h"
#include "client/lib/links/session.h"

enum {
    /* Memory for what the game has queued: for one link, and for all with the teleports' code. */
    MAX_QUEUED_PER_LINK = 2 * MUSTER_MAX_BYTES + 1024 * 1024,
    MAX_QUEUED = 8 * MUSTER_MAX_BYTES,
    /* Memory for what other peers have sent and the game has not yet taken. A frame is read only
     * while its link has less than MAX_HELD_PER_LINK waiting. Large frames share MAX_HELD_LARGE,
     * and everything shares MAX_HELD. */
    MAX_HELD_PER_LINK = 1024 * 1024,
    MAX_HELD_LARGE = 4 * MUSTER_MAX_BYTES + 1024 * 1024,
    MAX_HELD = 6 * MUSTER_MAX_BYTES,
    MAX_OFFERS_PER_LINK = 16, /* teleports that are under way in one direction */
};

struct link_node {
    /* These do not change, and are read without the lock. */
    struct muster_link_options options;
    void *user;
    void (*on_error)(void *user, const struct muster_error *error);
    struct link_host host;
    struct key_pair key;
    struct monitor *lock;

    int64_t now;       /* on the steady clock, as the owner last gave it */
    int64_t ticked_at; /* when all links were last looked at */
    struct random random;
    uint64_t serial; /* numbers links and teleports */
    uint64_t dropped;
    bool is_closing;

    bool has_lease;
    uint64_t handle;
    struct link_contact contacts[LINK_MAX_CONTACTS];
    size_t contact_count;
    struct server_session session;
    struct server_session *other_sessions; /* one for each other server of the lease */
    size_t other_count;
    uint64_t hellos;             /* numbers the HELLOs of all sessions */
    struct token_bucket relayed; /* keeps this peer within the rate that the server relays */

    struct list links;
    struct table by_handle;
    struct table by_index;
    /* These three are by handle. */
    struct quota cut_off;
    struct quota unreachable; /* a random teleport avoids these */
    struct quota handshakes;

    struct list departures;
    size_t departure_count; /* with those whose outcome waits for the game */
    struct list arrivals;
    struct list events;
    size_t queued_bytes;
    size_t held_bytes;
};

static inline bool link_node_has_cut_off(const struct link_node *node, uint64_t handle)
{
    return quota_wait(&node->cut_off, handle, 1, node->now) > 0;
}

/* Returns NULL if the handle is not in the latest list. */
static inline const struct link_contact *link_node_contact(const struct link_node *node,
                                                           uint64_t handle)
{
    for (size_t i = 0; i < node->contact_count; i++)
        if (node->contacts[i].handle == handle)
            return &node->contacts[i];
    return NULL;
}
