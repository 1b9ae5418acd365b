/* How the registry divides and counts its peers:
 *
 *     channel          all the peers of one channel
 *     group            those of one channel and version line, which are the ones that meet
 *     version group    those of one channel and exact version
 *     version total    those of one exact version, in all channels
 *
 * A peer holds its version group, which holds the other three. Each exists only while it is held.
 * The counts are kept up to date as peers come and go, so that no query has to visit every channel.
 * One thread at a time. */
#pragma once

#include "base/crypto/secret.h"
#include "base/list.h"
#include "base/table.h"
#include "base/types/name.h"
#include "base/types/version.h"
#include "server/peers/ring.h"

struct channel {
    uint64_t key;
    struct name name; /* as its first peer spelled it */
    int64_t peers;
    size_t rank; /* its index in `ranked_channels` */
    struct list version_groups;
};

/* Peers that can reach each other. registry.h says why there are two rings. */
struct ring_pair {
    struct ring near;
    struct ring far;
};

/* The peers of one channel and version line. */
struct line_group {
    uint64_t key;
    size_t holds;
    int64_t peers;
    struct ring_pair rings[2][2]; /* by whether the address is IPv4, and whether it is private */
};

struct version_count {
    struct version version;
    struct table countries; /* the peers in each */
};

struct version_total {
    uint64_t key;
    size_t holds;
    struct version_count count;
};

/* The peers of one channel and exact version. */
struct version_group {
    uint64_t key;
    size_t holds;
    struct line_group *group;
    struct channel *channel;
    struct version_total *total;
    struct link in_channel;
    struct version_count count;
};

/* Set the first two members, and zero the rest. */
struct groups {
    const struct secret *secret;
    size_t version_parts;
    int64_t peers;
    struct table channels;
    struct channel **ranked_channels; /* as many as `channels` has, those with most peers first */
    struct table groups;
    struct table version_groups;
    struct table version_totals;
};

/* Finds or makes the version group, and adds a hold that groups_release() ends. `likely` may be
 * NULL. If it is the wanted version group, that saves the search. */
struct version_group *groups_hold(struct groups *groups, const struct name *channel,
                                  const struct version *version, struct version_group *likely);

/* Adds a hold to a version group that is held already, and returns it. */
struct version_group *groups_retain(struct version_group *version_group);

void groups_release(struct groups *groups, struct version_group *version_group);

/* Counts one more peer in that version group and country. */
void groups_add_peer(struct groups *groups, struct version_group *version_group, uint16_t country);
void groups_remove_peer(struct groups *groups, struct version_group *version_group,
                        uint16_t country);

/* Returns NULL if no peer is in the channel. */
struct channel *groups_find_channel(const struct groups *groups, const struct name *name);

/* Frees everything, with the rings and whatever holds are left. */
void groups_free(struct groups *groups);
