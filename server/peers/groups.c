#include "server/peers/groups.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* `channel` is a channel's key, or 0 for all channels. */
static uint64_t key_of(const struct groups *groups, uint64_t channel, const struct version *version)
{
    uint64_t parts[VERSION_PARTS + 2] = {channel,
                                         secret_hash_text(groups->secret, version->prerelease)};
    memcpy(parts + 2, version->parts, sizeof version->parts);
    return secret_hash(groups->secret, parts, sizeof parts);
}

struct channel *groups_find_channel(const struct groups *groups, const struct name *name)
{
    return table_pointer(&groups->channels, secret_hash_text(groups->secret, name->key));
}

static struct channel *add_channel(struct groups *groups, const struct name *name)
{
    const size_t shown_size = strlen(name->shown) + 1;
    const size_t key_size = strlen(name->key) + 1;
    struct channel *channel = memory_alloc(1, sizeof *channel + shown_size + key_size);
    char *texts = (char *)(channel + 1);
    channel->key = secret_hash_text(groups->secret, name->key);
    channel->name.shown = memcpy(texts, name->shown, shown_size);
    channel->name.key = memcpy(texts + shown_size, name->key, key_size);
    channel->rank = groups->channels.count;
    groups->ranked_channels =
        memory_resize(groups->ranked_channels, channel->rank + 1, sizeof(struct channel *));
    groups->ranked_channels[channel->rank] = channel;
    table_set_pointer(&groups->channels, channel->key, channel);
    return channel;
}

/* Swaps the channel with the one at `rank`. Both must have the same number of peers. */
static void swap_rank(struct groups *groups, struct channel *channel, size_t rank)
{
    struct channel *other = groups->ranked_channels[rank];
    assert(other->peers == channel->peers);
    other->rank = channel->rank;
    channel->rank = rank;
    groups->ranked_channels[other->rank] = other;
    groups->ranked_channels[rank] = channel;
}

static size_t channels_with_more_than(const struct groups *groups, int64_t peers)
{
    size_t count = 0;
    for (size_t left = groups->channels.count + 1; left > 1; left -= left / 2)
        count += left / 2 * (groups->ranked_channels[count + left / 2 - 1]->peers > peers);
    return count;
}

static void remove_channel(struct groups *groups, struct channel *channel)
{
    swap_rank(groups, channel, groups->channels.count - 1);
    table_set_pointer(&groups->channels, channel->key, NULL);
    free(channel);
}

static struct line_group *hold_group(struct groups *groups, const struct channel *channel,
                                     const struct version *version)
{
    const struct version line = version_line(version, groups->version_parts);
    const uint64_t key = key_of(groups, channel->key, &line);
    struct line_group *group = table_pointer(&groups->groups, key);
    if (!group) {
        group = memory_alloc(1, sizeof *group);
        group->key = key;
        table_set_pointer(&groups->groups, key, group);
    }
    group->holds++;
    return group;
}

static struct version_total *hold_total(struct groups *groups, const struct version *version)
{
    const uint64_t key = key_of(groups, 0, version);
    struct version_total *total = table_pointer(&groups->version_totals, key);
    if (!total) {
        total = memory_alloc(1, sizeof *total);
        total->key = key;
        total->count.version = *version;
        table_set_pointer(&groups->version_totals, key, total);
    }
    total->holds++;
    return total;
}

struct version_group *groups_retain(struct version_group *version_group)
{
    version_group->holds++;
    return version_group;
}

struct version_group *groups_hold(struct groups *groups, const struct name *name,
                                  const struct version *version, struct version_group *likely)
{
    if (likely && strcmp(likely->channel->name.key, name->key) == 0 &&
        version_compare(&likely->count.version, version) == 0)
        return groups_retain(likely);
    struct channel *channel = groups_find_channel(groups, name);
    if (!channel)
        channel = add_channel(groups, name);
    const uint64_t key = key_of(groups, channel->key, version);
    struct version_group *version_group = table_pointer(&groups->version_groups, key);
    if (!version_group) {
        version_group = memory_alloc(1, sizeof *version_group);
        *version_group = (struct version_group){.key = key,
                                                .group = hold_group(groups, channel, version),
                                                .channel = channel,
                                                .total = hold_total(groups, version),
                                                .count.version = *version};
        list_append(&channel->version_groups, &version_group->in_channel);
        table_set_pointer(&groups->version_groups, key, version_group);
    }
    return groups_retain(version_group);
}

void groups_release(struct groups *groups, struct version_group *version_group)
{
    assert(version_group->holds);
    if (--version_group->holds)
        return;
    if (--version_group->group->holds == 0) {
        table_set_pointer(&groups->groups, version_group->group->key, NULL);
        free(version_group->group);
    }
    if (--version_group->total->holds == 0) {
        table_set_pointer(&groups->version_totals, version_group->total->key, NULL);
        table_free(&version_group->total->count.countries);
        free(version_group->total);
    }
    list_remove(&version_group->channel->version_groups, &version_group->in_channel);
    if (!version_group->channel->version_groups.first)
        remove_channel(groups, version_group->channel);
    table_set_pointer(&groups->version_groups, version_group->key, NULL);
    table_free(&version_group->count.countries);
    free(version_group);
}

static void add_to_counts(struct groups *groups, struct version_group *version_group,
                          uint16_t country, int64_t change)
{
    groups->peers += change;
    version_group->channel->peers += change;
    version_group->group->peers += change;
    table_add(&version_group->count.countries, country, change);
    table_add(&version_group->total->count.countries, country, change);
}

/* The channel first moves ahead of those with as many peers, so that the ranks stay sorted. */
void groups_add_peer(struct groups *groups, struct version_group *version_group, uint16_t country)
{
    struct channel *channel = version_group->channel;
    swap_rank(groups, channel, channels_with_more_than(groups, channel->peers));
    add_to_counts(groups, version_group, country, 1);
}

/* Likewise, it first becomes the last of its equals. */
void groups_remove_peer(struct groups *groups, struct version_group *version_group,
                        uint16_t country)
{
    struct channel *channel = version_group->channel;
    swap_rank(groups, channel, channels_with_more_than(groups, channel->peers - 1) - 1);
    add_to_counts(groups, version_group, country, -1);
}

void groups_free(struct groups *groups)
{
    TABLE_EACH (slot, &groups->groups) {
        struct line_group *group = slot->pointer;
        for (size_t i = 0; i < 4; i++) {
            ring_free(&group->rings[i / 2][i % 2].near);
            ring_free(&group->rings[i / 2][i % 2].far);
        }
    }
    TABLE_EACH (slot, &groups->version_groups)
        table_free(&((struct version_group *)slot->pointer)->count.countries);
    TABLE_EACH (slot, &groups->version_totals)
        table_free(&((struct version_total *)slot->pointer)->count.countries);
    table_free_with_values(&groups->channels);
    table_free_with_values(&groups->groups);
    table_free_with_values(&groups->version_groups);
    table_free_with_values(&groups->version_totals);
    free(groups->ranked_channels);
}
