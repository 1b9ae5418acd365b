#include "server/census/reporters.h"

#include <stdlib.h>

#define FIRST_IN(reporters, list) \
    ((reporters)->list.first ? CONTAINER_OF((reporters)->list.first, struct reporter, list) : NULL)

struct reporter *reporters_find(const struct reporters *reporters, uint64_t handle)
{
    return table_pointer(&reporters->by_handle, handle);
}

void reporters_prefetch(const struct reporters *reporters, uint64_t handle, uint64_t network)
{
    table_prefetch(&reporters->by_handle, handle);
    table_prefetch(&reporters->per_network, network);
}

struct reporter *reporters_add(struct reporters *reporters, uint64_t handle)
{
    reporters->pool.item_size = sizeof(struct reporter);
    struct reporter *reporter = pool_take(&reporters->pool);
    reporter->handle = handle;
    table_set_pointer(&reporters->by_handle, handle, reporter);
    return reporter;
}

void reporters_delete(struct reporters *reporters, struct reporter *reporter)
{
    list_remove(&reporters->retiring, &reporter->retiring);
    table_set_pointer(&reporters->by_handle, reporter->handle, NULL);
    pool_give_back(&reporters->pool, reporter);
}

void reporters_set_standing(struct reporters *reporters, struct reporter *reporter,
                            const struct standing *standing)
{
    const struct standing *old = &reporter->standing;
    const bool keeps_slot =
        old->holds_slot && standing->holds_slot && old->network == standing->network;
    if (standing->holds_slot && !keeps_slot)
        table_add(&reporters->per_network, standing->network, 1);
    if (old->holds_slot && !keeps_slot)
        table_add(&reporters->per_network, old->network, -1);
    reporter->standing = *standing;
}

static void retire_if_idle(struct reporters *reporters, struct reporter *reporter)
{
    if (reporter->standing.present || list_holds(&reporters->recent, &reporter->recent))
        return;
    struct standing standing = reporter->standing;
    standing.holds_slot = false;
    reporters_set_standing(reporters, reporter, &standing);
    list_append(&reporters->retiring, &reporter->retiring);
}

void reporters_set_share(struct reporters *reporters, struct reporter *reporter,
                         struct share *share)
{
    totals_remove(reporter->share);
    reporter->share = share;
    if (share) {
        list_append(&reporters->counted, &reporter->counted);
        list_append(&reporters->recent, &reporter->recent);
        list_remove(&reporters->retiring, &reporter->retiring);
    } else {
        list_remove(&reporters->counted, &reporter->counted);
        retire_if_idle(reporters, reporter);
    }
}

void reporters_expire(struct reporters *reporters, int64_t stale, int64_t rested)
{
    struct reporter *oldest;
    while ((oldest = FIRST_IN(reporters, counted)) && oldest->standing.seen <= stale) {
        oldest->standing.present = false;
        reporters_set_share(reporters, oldest, NULL);
    }
    while ((oldest = FIRST_IN(reporters, recent)) && oldest->standing.seen <= rested) {
        list_remove(&reporters->recent, &oldest->recent);
        retire_if_idle(reporters, oldest);
    }
}

void reporters_free(struct reporters *reporters)
{
    LIST_EACH (link, &reporters->counted)
        free(CONTAINER_OF(link, struct reporter, counted)->share);
    pool_free(&reporters->pool);
    table_free(&reporters->by_handle);
    table_free(&reporters->per_network);
}

int64_t reporters_oldest_position(const struct reporters *reporters, int64_t otherwise)
{
    const struct reporter *counted = FIRST_IN(reporters, counted);
    const struct reporter *recent = FIRST_IN(reporters, recent);
    return MIN(counted ? counted->standing.last.position : otherwise,
               recent ? recent->standing.last.position : otherwise);
}
