/* Teleports: departures.c is the sender's side, and arrivals.c the receiver's.
 *
 * A creature never exists twice, for two reasons. Its state is sent once, on one link, after the
 * sender's game has saved its removal. And the sender's game takes it back only if the receiver has
 * said that it keeps nothing, or if the link ended before the whole state had left.
 *
 * The caller holds the node's lock. */
#pragma once

#include "client/lib/links/peer_link.h"

/* A teleport may wait this long for one step, while large frames are ahead of it. */
#define TELEPORT_LIMIT (30 * MINUTE)

/* Measures how long the other side has taken for a step. */
struct teleport_wait {
    int64_t since;
    int64_t quiet; /* the part of that time in which the link had nothing on its way */
};

/* Returns whether the wait has gone on for too long. */
static inline bool teleport_wait_is_over(struct teleport_wait *wait, const struct peer_link *link,
                                         int64_t elapsed, int64_t quiet_limit)
{
    wait->quiet += stream_is_busy(&link->stream) ? 0 : elapsed;
    return wait->quiet > quiet_limit || link->node->now - wait->since > TELEPORT_LIMIT;
}

/* Whether a creature's name may be sent. Any thread may call this without the lock. */
bool teleport_name_is_valid(struct span name);

enum muster_status departures_add(struct link_node *node, const uint64_t *to,
                                  const struct muster_creature *creature,
                                  const uint8_t hash[static PACKET_HASH_BYTES]);
/* Takes any frame that is no message and not for arrivals_receive(). */
void departures_receive(struct peer_link *link, const struct packet *frame);
void departures_tick(struct link_node *node, int64_t elapsed);
void departures_lose_link(struct peer_link *link);
void departures_free(struct link_node *node);

/* Takes an OFFER, CODE, STATE or CANCEL. It may take the frame's memory, as events_add() does. */
void arrivals_receive(struct peer_link *link, const struct packet *frame, char **memory);
void arrivals_tick(struct link_node *node, int64_t elapsed);
void arrivals_lose_link(struct peer_link *link);
