/* Looking at the registry without changing it. */
#include "server/peers/state.h"

#include <string.h>

static struct name channel_of(const struct version_group *version_group, struct arena *arena)
{
    const struct name *channel = &version_group->group->channel;
    return (struct name){arena_text(arena, channel->shown), arena_text(arena, channel->key)};
}

bool peers_identify(struct peers *peers, const struct uuid *id, struct instant now,
                    struct arena *arena, struct name *channel, struct version *version)
{
    const uint64_t handle = secret_handle(&peers->services->secret, id);
    peers_lock(peers, now);
    const struct peer *peer = registry_find(&peers->registry, handle, true);
    if (!peer)
        peer = registry_find(&peers->registry, handle, false);
    if (peer) {
        *channel = channel_of(peer->version_group, arena);
        *version = peer->version_group->version;
    }
    peers_unlock(peers);
    return peer != NULL;
}

static bool in_slice(const struct peers *peers, const struct version_group *version_group,
                     const struct slice *slice)
{
    return groups_match(&peers->registry.groups, version_group->group, &slice->channel,
                        &slice->version);
}

static void add_headcounts(const struct peers *peers, const struct version *version,
                           const struct table *countries, const struct slice *slice,
                           struct arena *arena, struct headcounts *counts)
{
    if (!groups_match_line(&peers->registry.groups, version, &slice->version))
        return;
    TABLE_EACH (country, countries)
        if (!slice->country || country->key == slice->country)
            *ARENA_PUSH(arena, *counts) = (struct headcount){
                slice->channel, *version, (uint16_t)country->key, (int64_t)country->number};
}

struct headcounts peers_by_version(struct peers *peers, const struct slice *slice,
                                   struct instant now, struct arena *arena)
{
    const struct groups *groups = &peers->registry.groups;
    struct headcounts counts = {0};
    peers_lock(peers, now);
    if (slice->channel.key) {
        const struct list *in_channel =
            table_pointer(&groups->channels, groups_channel_key(groups, &slice->channel));
        for (struct link *link = in_channel ? in_channel->first : NULL; link; link = link->next) {
            const struct version_group *one = CONTAINER_OF(link, struct version_group, in_channel);
            add_headcounts(peers, &one->version, &one->countries, slice, arena, &counts);
        }
    } else {
        TABLE_EACH (slot, &groups->version_totals) {
            const struct version_total *total = slot->pointer;
            add_headcounts(peers, &total->version, &total->countries, slice, arena, &counts);
        }
    }
    peers_unlock(peers);
    return counts;
}

int64_t peers_count(struct peers *peers, const struct slice *slice, struct instant now)
{
    struct arena arena = {0};
    const struct headcounts counts = peers_by_version(peers, slice, now, &arena);
    int64_t sum = 0;
    for (size_t i = 0; i < counts.count; i++)
        sum += counts.items[i].peers;
    arena_free(&arena);
    return sum;
}

size_t peers_channels(struct peers *peers, struct instant now, struct arena *arena,
                      const char **channels, size_t max)
{
    size_t count = 0;
    peers_lock(peers, now);
    TABLE_EACH (slot, &peers->registry.groups.channels) {
        if (count == max)
            break;
        const struct list *in_channel = slot->pointer;
        channels[count++] =
            channel_of(CONTAINER_OF(in_channel->first, struct version_group, in_channel), arena)
                .shown;
    }
    peers_unlock(peers);
    return count;
}

struct headcounts peers_headcounts(struct peers *peers, const struct slice *slice,
                                   struct instant now, struct arena *arena)
{
    struct headcounts counts = {0};
    peers_lock(peers, now);
    TABLE_EACH (slot, &peers->registry.groups.version_groups) {
        const struct version_group *version_group = slot->pointer;
        if (!in_slice(peers, version_group, slice))
            continue;
        const struct name channel = channel_of(version_group, arena);
        TABLE_EACH (country, &version_group->countries)
            if (!slice->country || country->key == slice->country)
                *ARENA_PUSH(arena, counts) =
                    (struct headcount){channel, version_group->version, (uint16_t)country->key,
                                       (int64_t)country->number};
    }
    peers_unlock(peers);
    return counts;
}

struct search_state {
    const struct peers *peers;
    const struct peer_search *search;
    struct instant now;
    struct arena *arena;
    struct peer_matches matches;
};

static void match_peer(struct search_state *state, const struct peer *peer)
{
    const struct peer_search *search = state->search;
    if ((search->handle && *search->handle != peer->handle) ||
        (search->range && !address_in_range(&peer->address, search->range)) ||
        (search->slice.country && search->slice.country != peer->country) ||
        !in_slice(state->peers, peer->version_group, &search->slice))
        return;
    if (state->matches.total++ < search->skip || (int64_t)state->matches.peers.count == search->max)
        return;
    *ARENA_PUSH(state->arena, state->matches.peers) = (struct listed_peer){
        .handle = peer->handle,
        .address = peer->address,
        .port = peer->port,
        .channel = channel_of(peer->version_group, state->arena),
        .version = peer->version_group->version,
        .country = peer->country,
        .expires = state->now.wall + peer->expires - state->now.steady,
    };
}

struct peer_matches peers_search(struct peers *peers, const struct peer_search *search,
                                 struct instant now, struct arena *arena)
{
    struct search_state state = {peers, search, now, arena};
    peers_lock(peers, now);
    LIST_EACH (link, &peers->registry.by_expiry)
        match_peer(&state, CONTAINER_OF(link, struct peer, by_expiry));
    peers_unlock(peers);
    return state.matches;
}
