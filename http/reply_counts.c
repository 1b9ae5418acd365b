#include "http/reply_counts.h"

#include "base/random.h"

void reply_counts_add(struct reply_counts *counts, const char *name, unsigned status)
{
    const uint64_t hash = random_mix((uintptr_t)name << 10 | status);
    for (size_t i = 0; i < REPLY_COUNT_SLOTS; i++) {
        struct count_slot *slot = &counts->slots[(hash + i) % REPLY_COUNT_SLOTS];
        if (!slot->name) {
            slot->status = status;
            slot->name = name;
        }
        if (slot->name == name && slot->status == status) {
            atomic_store_explicit(&slot->count, slot->count + 1, memory_order_relaxed);
            return;
        }
    }
}

static int by_name_and_status(const void *first, const void *second)
{
    const struct reply_count *a = first;
    const struct reply_count *b = second;
    const int order = strcmp(a->name, b->name);
    return order ? order : ORDER(a->status, b->status);
}

void reply_counts_gather(const struct reply_counts *counts, struct arena *arena,
                         struct http_stats *stats)
{
    for (const struct count_slot *slot = counts->slots; slot < counts->slots + REPLY_COUNT_SLOTS;
         slot++) {
        if (!slot->name)
            continue;
        const struct reply_count found = {slot->name, slot->status, slot->count};
        size_t at = 0;
        while (at < stats->replies.count && by_name_and_status(&stats->replies.items[at], &found))
            at++;
        if (at < stats->replies.count)
            stats->replies.items[at].count += found.count;
        else
            *ARENA_PUSH(arena, stats->replies) = found;
    }
    memory_sort(stats->replies.items, stats->replies.count, sizeof *stats->replies.items,
                by_name_and_status);
}
