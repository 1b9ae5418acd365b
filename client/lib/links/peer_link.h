/* A link to one other peer. It is *opening* until handshake.c has given it keys, and then has an
 * association. Keys are never replaced under frames that are on their way: a new handshake is a new
 * link. The caller holds the node's lock. */
#pragma once

#include "client/lib/links/association.h"
#include "client/lib/links/paths.h"
#include "client/lib/links/state.h"
#include "client/lib/links/stream.h"

enum {
    /* The payload of both handshake messages: the sender's index, and a serial number. */
    LINK_PAYLOAD_BYTES = 12,
    LINK_FIRST_BYTES = NOISE_FIRST_OVERHEAD + LINK_PAYLOAD_BYTES,
    LINK_SECOND_BYTES = NOISE_SECOND_OVERHEAD + LINK_PAYLOAD_BYTES,
};

struct link_handshake {
    struct noise_handshake noise;
    bool has_first;                    /* this peer initiates, and knows the other's key */
    uint8_t first[LINK_FIRST_BYTES];   /* as it was sent or received, to know a repeat */
    uint8_t second[LINK_SECOND_BYTES]; /* the answer to a repeat */
    uint64_t remote_serial;            /* a first message must have a higher one */
    struct endpoint introduced;
    int64_t started_at;
    int64_t next_try;
    int64_t next_search; /* see handshake_find_server() */
    int tries;
};

struct peer_link {
    struct link in_node;
    struct link_node *node;
    uint64_t handle;
    uint64_t serial;
    uint32_t index; /* what the other peer's datagrams carry */
    uint32_t remote_index;
    uint64_t pass;
    uint16_t via; /* the session that reaches the other peer */
    struct link_handshake handshake;

    struct association *association; /* NULL while it is opening */
    bool is_confirmed;               /* the other peer has shown that it has the keys */
    struct cipher cipher;
    uint64_t window[32]; /* wide, since a change of path reorders much */
    struct link_paths paths;
    struct link_stream stream;

    bool has_work;
    int64_t pumped_at;
    int64_t heard_at;
    int64_t used_at; /* by the game, on either side */
    struct token_bucket unreliable;
    struct {
        int64_t second;
        uint64_t stream_position;
        int others;
        int sctp;
    } received; /* in the present second, to notice a flood */
    size_t held_bytes;
    size_t departures; /* that it has offered */
    size_t arrivals;
    uint64_t last_offer;           /* the number of the last one that it has received */
    struct link_event *path_event; /* that waits for the game, or NULL */

    const char *ending; /* the reason, once the link is to be closed at the next tick */
    enum goodbye goodbye;
    bool is_cut_off;   /* nothing more from it reaches the game */
    int64_t leaves_at; /* the game has closed it, and it ends once it is flushed or at this time */
};

static inline struct peer_link *peer_link_find(const struct link_node *node, uint64_t handle)
{
    return table_pointer(&node->by_handle, handle);
}

/* Returns NULL unless that very link is still there. */
static inline struct peer_link *peer_link_find_serial(const struct link_node *node, uint64_t handle,
                                                      uint64_t serial)
{
    struct peer_link *link = peer_link_find(node, handle);
    return link && link->serial == serial ? link : NULL;
}

static inline enum muster_path peer_link_path(const struct peer_link *link)
{
    return !link->is_confirmed  ? MUSTER_NO_PATH
           : link->paths.direct ? MUSTER_DIRECT
                                : MUSTER_RELAYED;
}

/* Finds the handle's link, or adds an opening one. Where there are too many, it closes one that has
 * long been unused. */
enum muster_status peer_link_need(struct link_node *node, uint64_t handle, struct peer_link **link);

/* For handshake.c: starts the association and the paths. */
void peer_link_use_keys(struct peer_link *link, const struct noise_keys *keys);
void peer_link_confirm(struct peer_link *link);

/* Takes a LINK_DATA. `from` is NULL for the relay of the session `via`. */
void peer_link_receive(struct peer_link *link, const struct packet *datagram,
                       const struct endpoint *from, uint16_t via);

/* Sends a message on the link's path, or to an endpoint, where NULL is the relay. */
void peer_link_send(struct peer_link *link, const struct packet *message);
void peer_link_send_to(struct peer_link *link, const struct packet *message,
                       const struct endpoint *to);
/* Counts a payload, and what is sent around it, towards the server's rate. */
void peer_link_count_relayed(struct peer_link *link, size_t payload);

void peer_link_tick(struct peer_link *link);

/* These two mark the link, and the next tick closes it. `reason` must be a constant. A goodbye of 0
 * sends none. A peer that is cut off is refused for some minutes. */
void peer_link_end(struct peer_link *link, const char *reason, enum goodbye goodbye);
void peer_link_cut_off(struct peer_link *link, const char *reason);
/* For muster_disconnect(). */
void peer_link_leave(struct peer_link *link, enum goodbye goodbye);
/* Returns the reason for which the other peer has sent a goodbye or a decline. */
const char *peer_link_goodbye_reason(uint8_t code);

/* Closes and frees a link that is marked, and tells the game and the teleports. */
void peer_link_close(struct peer_link *link);

/* handshake.c */
void handshake_tick(struct peer_link *link);
/* Takes an INTRODUCTION, a REFUSAL or a RELAY from the server. */
void handshake_receive(struct link_node *node, uint16_t via, const struct packet *message);
/* Asks which server of a cluster now reaches the other peer. */
void handshake_find_server(struct peer_link *link);
