/* How the registry divides its peers. Those of one channel and version line are a group, and meet.
 * Those of one channel and exact version are a version group, and are counted together. Both exist
 * only while they have a member. One thread at a time. */
#pragma once

#include "base/crypto/secret.h"
#include "base/list.h"
#include "base/table.h"
#include "base/types/name.h"
#include "base/types/version.h"
#include "server/peers/ring.h"

struct family {
    struct ring near;
    struct ring far;
};

struct group {
    uint64_t key;
    struct name channel; /* as its first member spelled it */
    struct version line;
    size_t version_groups;
    int64_t peers;
    struct family families[2]; /* IPv6, then IPv4 */
};

/* The peers of one exact version in all channels. */
struct version_total {
    uint64_t key;
    struct version version;
    size_t version_groups;
    struct table countries; /* peers in each */
};

struct version_group {
    uint64_t key;
    struct group *group;
    struct version version;
    char version_text[VERSION_TEXT_SIZE];
    size_t holds;
    struct version_total *total;
    struct link in_channel;
    struct table countries; /* peers in each */
};

struct groups {
    const struct secret *secret;
    size_t version_parts;
    struct pool leaves; /* of the rings */
    struct table groups;
    struct table version_groups;
    struct table version_totals;
    struct table channels; /* a list of version groups for each, by groups_channel_key() */
};

/* Finds or makes the version group. Each hold is ended by one release. */
struct version_group *groups_hold(struct groups *groups, const struct name *channel,
                                  const struct version *version);
void groups_release(struct groups *groups, struct version_group *version_group);

uint64_t groups_channel_key(const struct groups *groups, const struct name *channel);

/* Whether the version is in the line of `wanted`. If that is not given, every version is. */
bool groups_match_line(const struct groups *groups, const struct version *version,
                       const struct version *wanted);

/* Whether the group is of that channel and of that version's line. One that is not given fits. */
bool groups_match(const struct groups *groups, const struct group *group,
                  const struct name *channel, const struct version *version);

/* With their rings, and whatever holds are left. */
void groups_free(struct groups *groups);
