/* Chooses a link's path. A link starts on the relay. Both peers tell each other their addresses and
 * probe them, which also opens their own NATs. The link moves to the first address that echoes a
 * probe, or to a much faster one, and back to the relay when the echoes stop.
 *
 * An address that has never echoed may be anyone's, so it gets only a few datagrams in the life of
 * the link. The caller holds the node's lock. */
#pragma once

#include "formats/links/packet.h"

enum {
    MAX_CANDIDATES = 32,
};

struct peer_link;

struct path_candidate {
    struct endpoint endpoint;
    uint64_t token; /* the high bits of its probes' numbers */
    int64_t next_probe;
    int64_t next_return;  /* the earliest time at which its probe gets one in return */
    int64_t proven_until; /* it has echoed lately */
    int burst;            /* probes that are still to be sent now */
    int allowance;        /* probes that it may still get, in all */
    int replies_left;     /* answers to its probes while it is not proven */
    bool has_echoed;
};

/* A zeroed one is on the relay. */
struct link_paths {
    bool is_relay_only;
    struct path_candidate candidates[MAX_CANDIDATES];
    size_t count;
    struct path_candidate *direct; /* the one in use, or NULL for the relay */
    uint64_t relay_token;

    /* Checks of the path in use. */
    int64_t round_trip; /* in milliseconds, or 0 if it is not known */
    int64_t echoed_at;
    int64_t checked_at;
    int unanswered;
    bool is_busy; /* the game has sent something since the last echo */

    /* The search for a direct path. */
    int announcements_left;
    int64_t next_announcement;
    int64_t next_search;
    int searches;
};

/* For a link that has just got its keys. `introduced` is where the server sees the other peer, and
 * is zero if that is relay only. */
void paths_start(struct peer_link *link, const struct endpoint *introduced);

/* Tells the other peer this one's addresses, and probes its addresses again. */
void paths_search(struct peer_link *link);

void paths_tick(struct peer_link *link);

/* Takes a PROBE, an ECHO or ADDRESSES. `from` is NULL for the relay. */
void paths_receive(struct peer_link *link, const struct packet *message,
                   const struct endpoint *from);
