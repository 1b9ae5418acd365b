/* Chooses which entry of a full cache to drop, so that one address cannot push out what others use.
 *
 * Each entry belongs to an owner, the network whose request added it. While the cache has space,
 * an owner may use all of it. Once it is full, these go first:
 *
 * 1. Entries that nobody has used for EVICTION_IDLE_TIME.
 * 2. The least recently used entry of an owner that holds more than its share. An owner's only
 *    entry is within its share, however large it is.
 * 3. The least recently used entry of all.
 *
 * An entry that is larger than the whole cache goes at once, and pushes out nothing.
 *
 * Every function takes constant time. Only one thread at a time may use the struct. */
#pragma once

#include "base/clock.h"
#include "base/list.h"
#include "base/table.h"

enum {
    EVICTION_SHARES = 16, /* an owner's share is the capacity divided by this */
    EVICTION_IDLE_TIME = 10 * MINUTE,
};

/* Embedded in a cache's entry. The cache sets `bytes` before adding it, and nothing else. */
struct eviction_entry {
    size_t bytes;
    int64_t used_at; /* on the steady clock */
    struct eviction_owner *owner;
    struct link among_all;
    struct link among_own;
};

/* Zeroed apart from `capacity`, it is empty. */
struct eviction {
    size_t capacity;
    size_t bytes;
    struct list entries; /* with the least recently used first */
    struct table owners;
    struct list owners_over_share;
};

void eviction_add(struct eviction *eviction, struct eviction_entry *entry, uint64_t owner,
                  int64_t steady);
void eviction_touch(struct eviction *eviction, struct eviction_entry *entry, int64_t steady);
void eviction_remove(struct eviction *eviction, struct eviction_entry *entry);

/* Returns the entry that the cache should remove next, or NULL if all fit the capacity. */
struct eviction_entry *eviction_choose(const struct eviction *eviction, int64_t steady);

/* The entries stay the cache's to free. */
void eviction_free(struct eviction *eviction);
