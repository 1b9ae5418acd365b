#include "server/peers/groups.h"

#include <stdlib.h>
#include <string.h>

static uint64_t key_of(const struct groups *groups, const struct name *channel,
                       const struct version *version)
{
    uint64_t parts[VERSION_PARTS + 2] = {secret_hash_text(groups->secret, channel->key),
                                         secret_hash_text(groups->secret, version->prerelease)};
    memcpy(parts + 2, version->parts, sizeof version->parts);
    return secret_hash(groups->secret, parts, sizeof parts);
}

static struct group *group_of(struct groups *groups, const struct name *channel,
                              const struct version *version)
{
    const struct version line = version_line(version, groups->version_parts);
    const uint64_t key = key_of(groups, channel, &line);
    struct group *group = table_pointer(&groups->groups, key);
    if (group)
        return group;
    const size_t shown_size = strlen(channel->shown) + 1;
    const size_t key_size = strlen(channel->key) + 1;
    group = memory_alloc(1, sizeof *group + shown_size + key_size);
    char *texts = (char *)(group + 1);
    group->key = key;
    group->channel.shown = memcpy(texts, channel->shown, shown_size);
    group->channel.key = memcpy(texts + shown_size, channel->key, key_size);
    group->line = line;
    for (size_t i = 0; i < COUNT_OF(group->families); i++)
        group->families[i] = (struct family){{&groups->leaves}, {&groups->leaves}};
    table_set_pointer(&groups->groups, key, group);
    return group;
}

uint64_t groups_channel_key(const struct groups *groups, const struct name *channel)
{
    return secret_hash_text(groups->secret, channel->key);
}

/* Enters a new version group in its channel's list and in its version's total. */
static void add_to_indexes(struct groups *groups, struct version_group *version_group)
{
    const uint64_t channel = groups_channel_key(groups, &version_group->group->channel);
    struct list *in_channel = table_pointer(&groups->channels, channel);
    if (!in_channel)
        table_set_pointer(&groups->channels, channel,
                          in_channel = memory_alloc(1, sizeof *in_channel));
    list_append(in_channel, &version_group->in_channel);

    const uint64_t key = key_of(groups, &(struct name){"", ""}, &version_group->version);
    struct version_total *total = table_pointer(&groups->version_totals, key);
    if (!total) {
        total = memory_alloc(1, sizeof *total);
        *total = (struct version_total){key, version_group->version};
        table_set_pointer(&groups->version_totals, key, total);
    }
    total->version_groups++;
    version_group->total = total;
}

static void remove_from_indexes(struct groups *groups, struct version_group *version_group)
{
    const uint64_t channel = groups_channel_key(groups, &version_group->group->channel);
    struct list *in_channel = table_pointer(&groups->channels, channel);
    list_remove(in_channel, &version_group->in_channel);
    if (!in_channel->first) {
        table_set_pointer(&groups->channels, channel, NULL);
        free(in_channel);
    }
    struct version_total *total = version_group->total;
    if (--total->version_groups == 0) {
        table_set_pointer(&groups->version_totals, total->key, NULL);
        table_free(&total->countries);
        free(total);
    }
}

struct version_group *groups_hold(struct groups *groups, const struct name *channel,
                                  const struct version *version)
{
    const uint64_t key = key_of(groups, channel, version);
    struct version_group *version_group = table_pointer(&groups->version_groups, key);
    if (!version_group) {
        version_group = memory_alloc(1, sizeof *version_group);
        version_group->key = key;
        version_group->version = *version;
        version_format(version, version_group->version_text);
        version_group->group = group_of(groups, channel, version);
        version_group->group->version_groups++;
        table_set_pointer(&groups->version_groups, key, version_group);
        add_to_indexes(groups, version_group);
    }
    version_group->holds++;
    return version_group;
}

void groups_release(struct groups *groups, struct version_group *version_group)
{
    if (--version_group->holds)
        return;
    remove_from_indexes(groups, version_group);
    if (--version_group->group->version_groups == 0) {
        table_set_pointer(&groups->groups, version_group->group->key, NULL);
        free(version_group->group);
    }
    table_set_pointer(&groups->version_groups, version_group->key, NULL);
    table_free(&version_group->countries);
    free(version_group);
}

bool groups_match_line(const struct groups *groups, const struct version *version,
                       const struct version *wanted)
{
    return !wanted->count || memcmp(wanted->parts, version->parts,
                                    groups->version_parts * sizeof wanted->parts[0]) == 0;
}

bool groups_match(const struct groups *groups, const struct group *group,
                  const struct name *channel, const struct version *version)
{
    return (!channel->key || strcmp(channel->key, group->channel.key) == 0) &&
           groups_match_line(groups, &group->line, version);
}

void groups_free(struct groups *groups)
{
    TABLE_EACH (slot, &groups->groups) {
        struct group *group = slot->pointer;
        for (size_t i = 0; i < COUNT_OF(group->families); i++) {
            ring_free(&group->families[i].near);
            ring_free(&group->families[i].far);
        }
    }
    TABLE_EACH (slot, &groups->version_groups)
        table_free(&((struct version_group *)slot->pointer)->countries);
    TABLE_EACH (slot, &groups->version_totals)
        table_free(&((struct version_total *)slot->pointer)->countries);
    table_free_with_values(&groups->version_totals);
    table_free_with_values(&groups->channels);
    table_free_with_values(&groups->groups);
    table_free_with_values(&groups->version_groups);
    pool_free(&groups->leaves);
}
