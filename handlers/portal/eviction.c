#include "handlers/portal/eviction.h"

#include "base/memory.h"

#include <stdlib.h>

/* It exists only while it has entries. */
struct eviction_owner {
    uint64_t key;
    size_t bytes;
    struct list entries; /* with the least recently used first */
    struct link over_share;
};

static void review_owner(struct eviction *eviction, struct eviction_owner *owner)
{
    if (owner->bytes > eviction->capacity / EVICTION_SHARES &&
        owner->entries.first != owner->entries.last)
        list_append(&eviction->owners_over_share, &owner->over_share);
    else
        list_remove(&eviction->owners_over_share, &owner->over_share);
    if (!owner->entries.first) {
        table_set_pointer(&eviction->owners, owner->key, NULL);
        free(owner);
    }
}

void eviction_add(struct eviction *eviction, struct eviction_entry *entry, uint64_t owner,
                  int64_t steady)
{
    entry->owner = table_pointer(&eviction->owners, owner);
    if (!entry->owner) {
        entry->owner = memory_alloc(1, sizeof *entry->owner);
        entry->owner->key = owner;
        table_set_pointer(&eviction->owners, owner, entry->owner);
    }
    eviction->bytes += entry->bytes;
    entry->owner->bytes += entry->bytes;
    eviction_touch(eviction, entry, steady);
    review_owner(eviction, entry->owner);
}

void eviction_touch(struct eviction *eviction, struct eviction_entry *entry, int64_t steady)
{
    entry->used_at = steady;
    list_append(&eviction->entries, &entry->among_all);
    list_append(&entry->owner->entries, &entry->among_own);
}

void eviction_remove(struct eviction *eviction, struct eviction_entry *entry)
{
    eviction->bytes -= entry->bytes;
    entry->owner->bytes -= entry->bytes;
    list_remove(&eviction->entries, &entry->among_all);
    list_remove(&entry->owner->entries, &entry->among_own);
    review_owner(eviction, entry->owner);
}

struct eviction_entry *eviction_choose(const struct eviction *eviction, int64_t steady)
{
    if (eviction->bytes <= eviction->capacity)
        return NULL;
    struct eviction_entry *newest =
        CONTAINER_OF(eviction->entries.last, struct eviction_entry, among_all);
    if (newest->bytes > eviction->capacity)
        return newest;
    struct eviction_entry *oldest =
        CONTAINER_OF(eviction->entries.first, struct eviction_entry, among_all);
    if (steady - oldest->used_at >= EVICTION_IDLE_TIME || !eviction->owners_over_share.first)
        return oldest;
    /* review_owner() moves an owner to the end after each change, so they lose entries in turn. */
    const struct eviction_owner *owner =
        CONTAINER_OF(eviction->owners_over_share.first, struct eviction_owner, over_share);
    return CONTAINER_OF(owner->entries.first, struct eviction_entry, among_own);
}

void eviction_free(struct eviction *eviction)
{
    table_free_with_values(&eviction->owners);
}
