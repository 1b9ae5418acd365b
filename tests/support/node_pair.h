/* Two nodes of libmuster with a direct link, on a network and a clock that are simulated. There is
 * no server: the link gets its keys at once. Node 0 stands for an honest game, and a test may make
 * node 1 send anything. */
#pragma once

#include "base/buffer.h"
#include "client/lib/links/peer_link.h"

#include <stdlib.h>

enum {
    PAIR_STEP = 5, /* milliseconds */
    PAIR_PORT = 50000,
};

struct pair_datagram {
    size_t length;
    uint8_t bytes[MAX_DATAGRAM_BYTES];
};

struct pair_side {
    struct link_node *node;
    struct endpoint endpoint;
    struct pair_side *other;
    struct buffer sent; /* of struct pair_datagram */
    size_t sent_elsewhere;
    bool is_paused; /* its game does not poll */
};

struct node_pair {
    struct pair_side sides[2];
};

/* usrsctp has one clock for the process, which must not go back. */
static int64_t pair_now = HOUR;

static inline void pair_send(void *context, const struct endpoint *to, struct span datagram)
{
    struct pair_side *side = context;
    struct pair_datagram copy = {datagram.length};
    memcpy(copy.bytes, datagram.data, datagram.length);
    if (endpoint_equal(to, &side->other->endpoint))
        buffer_add(&side->sent, &copy, sizeof copy);
    else
        side->sent_elsewhere++;
}

static inline size_t pair_no_addresses(void *context UNUSED, struct address *addresses UNUSED,
                                       size_t max UNUSED)
{
    return 0;
}

static inline void pair_ignore(void *context UNUSED)
{
}

/* Returns the side's link, or NULL once that has ended. Each side's handle is its number. */
static inline struct peer_link *pair_link(const struct node_pair *pair, size_t side)
{
    return peer_link_find(pair->sides[side].node, 1 - side);
}

static inline void pair_run(struct node_pair *pair, int64_t duration)
{
    for (const int64_t end = pair_now + duration; pair_now < end; pair_now += PAIR_STEP)
        for (struct pair_side *side = pair->sides; side < pair->sides + 2; side++) {
            struct buffer sent = side->other->sent;
            side->other->sent = (struct buffer){0};
            for (size_t at = 0; at < sent.length; at += sizeof(struct pair_datagram)) {
                const struct pair_datagram *each = (const void *)(sent.data + at);
                link_node_receive(side->node, &side->other->endpoint,
                                  span_of_bytes(each->bytes, each->length), pair_now);
            }
            buffer_free(&sent);
            link_node_tick(side->node, pair_now);
            if (!side->is_paused)
                link_node_poll(side->node);
        }
}

/* `callbacks` and `user` are those of node 0. */
static inline void pair_open(struct node_pair *pair, const struct muster_link_options *callbacks,
                             void *user)
{
    struct peer_link *links[2];
    for (uint8_t i = 0; i < 2; i++) {
        struct pair_side *side = &pair->sides[i];
        const struct link_host host = {side,        PAIR_PORT,  pair_send, pair_no_addresses,
                                       pair_ignore, pair_ignore};
        *side = (struct pair_side){link_node_new(&(struct muster_options){.user = user},
                                                 i ? &(struct muster_link_options){0} : callbacks,
                                                 &host, pair_now),
                                   {address_of_ipv4((uint8_t[]){192, 0, 2, 1 + i}), PAIR_PORT},
                                   &pair->sides[1 - i]};
        if (peer_link_need(side->node, 1 - i, &links[i]) != MUSTER_OK)
            abort();
    }
    for (uint8_t i = 0; i < 2; i++) {
        links[i]->remote_index = links[1 - i]->index;
        links[i]->handshake.introduced = pair->sides[1 - i].endpoint;
        peer_link_use_keys(links[i], &(struct noise_keys){{i}, {1 - i}});
    }
    /* SCTP's first packets go to the relay, and are sent again on the direct path. */
    pair_run(pair, 2 * SECOND);
    if (!association_status(links[0]->association).is_open)
        abort();
}

static inline void pair_close(struct node_pair *pair)
{
    for (size_t i = 0; i < 2; i++) {
        link_node_free(pair->sides[i].node);
        buffer_free(&pair->sides[i].sent);
    }
}
