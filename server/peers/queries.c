/* Reading the registry without changing it. */
#include "server/peers/state.h"

#include <string.h>

static struct name copy_name(const struct channel *channel, struct arena *arena)
{
    return (struct name){arena_text(arena, channel->name.shown),
                         arena_text(arena, channel->name.key)};
}

bool peers_identify(struct peers *peers, const struct uuid *id, struct instant now,
                    struct arena *arena, struct name *channel, struct version *version)
{
    const struct registry *registry = &peers->registry;
    const uint64_t handle = secret_handle(&peers->services->secret, id);
    peers_lock(peers, now);
    const struct peer *peer = registry_peer(registry, registry_find_any(registry, handle));
    if (peer) {
        *channel = copy_name(peer->version_group->channel, arena);
        *version = peer->version_group->count.version;
    }
    peers_unlock(peers);
    return peer != NULL;
}

struct table peers_take_changed_listings(struct peers *peers, struct instant now)
{
    peers_lock(peers, now);
    const struct table changed = peers->registry.listings.changed;
    peers->registry.listings.changed = (struct table){0};
    peers_unlock(peers);
    return changed;
}

bool peers_find_server(struct peers *peers, uint64_t handle, struct arena *arena,
                       struct listed_server *server)
{
    const struct registry *registry = &peers->registry;
    struct span packed = {0};
    pthread_mutex_lock(&peers->lock);
    const struct stored_listing *stored = listing_table_find(&registry->listings, handle);
    if (stored) {
        const struct peer *peer = id_pool_item(&registry->peers, stored->peer);
        const struct public_key *key = registry_key(registry, stored->peer);
        packed = (struct span){arena_copy(arena, stored->bytes, stored->length), stored->length};
        *server = (struct listed_server){
            .handle = handle,
            .key = key ? ARENA_CLONE(arena, key) : NULL,
            .address = peer->relay_only ? NULL : ARENA_CLONE(arena, &peer->address),
            .port = peer->relay_only ? NULL : ARENA_CLONE(arena, &peer->port),
            .channel = copy_name(peer->version_group->channel, arena),
            .version = peer->version_group->count.version,
            .place = {peer->cell, peer->country},
        };
    }
    peers_unlock(peers);
    return packed.length && server_listing_unpack(arena, packed, &server->listing);
}

static bool is_in_line(const struct peers *peers, const struct version *version,
                       const struct slice *slice)
{
    return !slice->version.count ||
           memcmp(version->parts, slice->version.parts,
                  peers->registry.groups.version_parts * sizeof version->parts[0]) == 0;
}

/* The peers of a slice, as they are added up. With a NULL arena, only `total` is filled. */
struct counting {
    const struct peers *peers;
    const struct slice *slice;
    struct arena *arena;
    struct headcounts counts;
    int64_t total;
};

static void count_version(struct counting *counting, struct name channel,
                          const struct version_count *count)
{
    if (!is_in_line(counting->peers, &count->version, counting->slice))
        return;
    TABLE_EACH (country, &count->countries) {
        if (counting->slice->country && country->key != counting->slice->country)
            continue;
        counting->total += (int64_t)country->number;
        if (counting->arena)
            *ARENA_PUSH(counting->arena, counting->counts) = (struct headcount){
                channel, count->version, (uint16_t)country->key, (int64_t)country->number};
    }
}

/* The channel may be NULL. */
static void count_channel(struct counting *counting, const struct channel *channel)
{
    if (!channel)
        return;
    const struct name name =
        counting->arena ? copy_name(channel, counting->arena) : (struct name){0};
    LIST_EACH (link, &channel->version_groups)
        count_version(counting, name, &CONTAINER_OF(link, struct version_group, in_channel)->count);
}

/* Visits the slice's one channel, or else the totals of all channels. */
static void count_slice(struct counting *counting)
{
    const struct groups *groups = &counting->peers->registry.groups;
    if (counting->slice->channel.key) {
        count_channel(counting, groups_find_channel(groups, &counting->slice->channel));
        return;
    }
    TABLE_EACH (slot, &groups->version_totals)
        count_version(counting, (struct name){0}, &((struct version_total *)slot->pointer)->count);
}

int64_t peers_count(struct peers *peers, const struct slice *slice, struct instant now)
{
    struct counting counting = {peers, slice};
    peers_lock(peers, now);
    if (slice->channel.key || slice->version.count || slice->country)
        count_slice(&counting);
    else
        counting.total = peers->registry.groups.peers;
    peers_unlock(peers);
    return counting.total;
}

struct headcounts peers_by_version(struct peers *peers, const struct slice *slice,
                                   struct instant now, struct arena *arena)
{
    struct counting counting = {peers, slice, arena};
    peers_lock(peers, now);
    count_slice(&counting);
    peers_unlock(peers);
    return counting.counts;
}

struct headcounts peers_headcounts(struct peers *peers, const struct slice *slice,
                                   struct instant now, struct arena *arena)
{
    if (slice->channel.key)
        return peers_by_version(peers, slice, now, arena);
    const struct groups *groups = &peers->registry.groups;
    struct counting counting = {peers, slice, arena};
    peers_lock(peers, now);
    for (size_t i = 0; i < groups->channels.count; i++)
        count_channel(&counting, groups->ranked_channels[i]);
    peers_unlock(peers);
    return counting.counts;
}

size_t peers_channels(struct peers *peers, struct instant now, struct arena *arena,
                      const char **channels, size_t max)
{
    const struct groups *groups = &peers->registry.groups;
    peers_lock(peers, now);
    const size_t count = MIN(groups->channels.count, max);
    for (size_t i = 0; i < count; i++)
        channels[i] = arena_text(arena, groups->ranked_channels[i]->name.shown);
    peers_unlock(peers);
    return count;
}

struct search_state {
    const struct peers *peers;
    const struct peer_search *search;
    struct instant now;
    struct arena *arena;
    struct peer_matches matches;
};

static void match_peer(void *context, const struct peer *peer)
{
    struct search_state *state = context;
    const struct peer_search *search = state->search;
    const struct slice *slice = &search->slice;
    const struct version_group *version_group = peer->version_group;
    if ((search->handle && *search->handle != peer->handle) ||
        (search->range && !address_in_range(&peer->address, search->range)) ||
        (slice->country && slice->country != peer->country) ||
        (slice->channel.key && strcmp(slice->channel.key, version_group->channel->name.key) != 0) ||
        !is_in_line(state->peers, &version_group->count.version, slice))
        return;
    if (state->matches.total++ < search->skip || (int64_t)state->matches.peers.count == search->max)
        return;
    *ARENA_PUSH(state->arena, state->matches.peers) = (struct listed_peer){
        .handle = peer->handle,
        .address = peer->address,
        .port = peer->port,
        .channel = copy_name(version_group->channel, state->arena),
        .version = version_group->count.version,
        .country = peer->country,
        .expires = state->now.wall + peer->expires - state->now.steady,
    };
}

struct peer_matches peers_search(struct peers *peers, const struct peer_search *search,
                                 struct instant now, struct arena *arena)
{
    struct search_state state = {peers, search, now, arena};
    peers_each(peers, now, match_peer, &state);
    return state.matches;
}
