#include "server/census/reporters.h"

#include <stdlib.h>

#define FIRST_IN(reporters, list) \
    ((reporters)->list.first ? CONTAINER_OF((reporters)->list.first, struct reporter, list) : NULL)

struct reporter *reporters_find(const struct reporters *reporters, uint64_t handle)
{
    return table_pointer(&reporters->by_handle, handle);
}

struct reporter *reporters_add(struct reporters *reporters, uint64_t handle)
{
    struct reporter *reporter = memory_alloc(1, sizeof *reporter);
    reporter->handle = handle;
    table_set_pointer(&reporters->by_handle, handle, reporter);
    return reporter;
}

void reporters_delete(struct reporters *reporters, struct reporter *reporter)
{
    list_remove(&reporters->retiring, &reporter->retiring);
    table_set_pointer(&reporters->by_handle, reporter->handle, NULL);
    free(reporter);
}

void reporters_set_standing(struct reporters *reporters, struct reporter *reporter,
                            const struct standing *standing)
{
    if (standing->holds_slot)
        table_add(&reporters->per_network, standing->network, 1);
    if (reporter->standing.holds_slot)
        table_add(&reporters->per_network, reporter->standing.network, -1);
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
    TABLE_EACH (slot, &reporters->by_handle)
        totals_remove(((struct reporter *)slot->pointer)->share);
    table_free_with_values(&reporters->by_handle);
    table_free(&reporters->per_network);
}

int64_t reporters_oldest_position(const struct reporters *reporters, int64_t otherwise)
{
    const struct reporter *counted = FIRST_IN(reporters, counted);
    const struct reporter *recent = FIRST_IN(reporters, recent);
    return MIN(counted ? counted->standing.last.position : otherwise,
               recent ? recent->standing.last.position : otherwise);
}
