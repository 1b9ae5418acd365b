#include "server/rules/limit_hits.h"

#include "base/random.h"
#include "base/types/address_text.h"

#include <pthread.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

/* A network's entries all lie in one set, which its hash selects. */
enum {
    SETS = 256,
    ENTRIES_PER_SET = 8,
};

struct hit_entry {
    struct limit_hit hit; /* without its `address`. An unused entry has no `limit` */
    struct address address;
    int64_t last_steady;
};

struct limit_hits {
    uint64_t seed;
    pthread_mutex_t lock;
    struct hit_entry entries[SETS * ENTRIES_PER_SET];
};

struct limit_hits *limit_hits_open(void)
{
    struct limit_hits *hits = memory_alloc(1, sizeof *hits);
    randombytes_buf(&hits->seed, sizeof hits->seed);
    pthread_mutex_init(&hits->lock, NULL);
    return hits;
}

void limit_hits_close(struct limit_hits *hits)
{
    if (!hits)
        return;
    pthread_mutex_destroy(&hits->lock);
    free(hits);
}

static bool is_current(const struct hit_entry *entry, struct instant now)
{
    return entry->hit.limit && now.steady - entry->last_steady < DAY;
}

static int by_persistence(const void *first, const void *second)
{
    const struct limit_hit *a = first;
    const struct limit_hit *b = second;
    return a->minutes != b->minutes ? ORDER(b->minutes, a->minutes)
                                    : ORDER(b->refusals, a->refusals);
}

static struct hit_entry *find_or_replace(struct limit_hits *hits, const struct caller *caller,
                                         const char *limit)
{
    const uint64_t network = address_network(&caller->address);
    struct hit_entry *set =
        &hits->entries[random_mix(network ^ hits->seed) % SETS * ENTRIES_PER_SET];
    struct hit_entry *weakest = set;
    for (struct hit_entry *entry = set; entry < set + ENTRIES_PER_SET; entry++) {
        if (!is_current(entry, caller->now))
            *entry = (struct hit_entry){0};
        else if (address_network(&entry->address) == network &&
                 strcmp(entry->hit.limit, limit) == 0)
            return entry;
        if (by_persistence(&entry->hit, &weakest->hit) > 0)
            weakest = entry;
    }
    *weakest = (struct hit_entry){.hit = {.limit = limit, .first_at = caller->now.wall},
                                  .address = caller->address};
    return weakest;
}

void limit_hits_add(struct limit_hits *hits, const struct caller *caller, const char *limit)
{
    pthread_mutex_lock(&hits->lock);
    struct hit_entry *entry = find_or_replace(hits, caller, limit);
    if (!entry->hit.refusals++ || caller->now.wall / MINUTE != entry->hit.last_at / MINUTE)
        entry->hit.minutes++;
    entry->hit.last_at = caller->now.wall;
    entry->last_steady = caller->now.steady;
    pthread_mutex_unlock(&hits->lock);
}

struct limit_hit_list limit_hits_list(struct limit_hits *hits, struct instant now,
                                      struct arena *arena)
{
    struct hit_entry *copy = arena_alloc(arena, 1, sizeof hits->entries);
    pthread_mutex_lock(&hits->lock);
    memcpy(copy, hits->entries, sizeof hits->entries);
    pthread_mutex_unlock(&hits->lock);

    struct limit_hit_list list = {0};
    for (size_t i = 0; i < COUNT_OF(hits->entries); i++) {
        if (!is_current(&copy[i], now))
            continue;
        const struct address_range network = address_network_range(&copy[i].address);
        copy[i].hit.address = address_range_text(arena, &network);
        *ARENA_PUSH(arena, list) = copy[i].hit;
    }
    memory_sort(list.items, list.count, sizeof *list.items, by_persistence);
    return list;
}
