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
    }
    version_group->holds++;
    return version_group;
}

void groups_release(struct groups *groups, struct version_group *version_group)
{
    if (--version_group->holds)
        return;
    if (--version_group->group->version_groups == 0) {
        table_set_pointer(&groups->groups, version_group->group->key, NULL);
        free(version_group->group);
    }
    table_set_pointer(&groups->version_groups, version_group->key, NULL);
    table_free(&version_group->countries);
    free(version_group);
}

bool groups_match(const struct groups *groups, const struct group *group,
                  const struct name *channel, const struct version *version)
{
    return (!channel->key || strcmp(channel->key, group->channel.key) == 0) &&
           (!version->count || memcmp(version->parts, group->line.parts,
                                      groups->version_parts * sizeof version->parts[0]) == 0);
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
    table_free_with_values(&groups->groups);
    table_free_with_values(&groups->version_groups);
    pool_free(&groups->leaves);
}
