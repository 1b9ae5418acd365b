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
    struct reporter *reporter = pool_alloc(&reporters->pool);
    reporter->handle = handle;
    table_set_pointer(&reporters->by_handle, handle, reporter);
    return reporter;
}

void reporters_delete(struct reporters *reporters, struct reporter *reporter)
{
    list_remove(&reporters->retiring, &reporter->retiring);
    table_set_pointer(&reporters->by_handle, reporter->handle, NULL);
    pool_release(&reporters->pool, reporter);
}

void reporters_set_state(struct reporters *reporters, struct reporter *reporter,
                         const struct reporter_state *state)
{
    const struct reporter_state *old = &reporter->state;
    const bool keeps_slot = old->holds_slot && state->holds_slot && old->network == state->network;
    if (state->holds_slot && !keeps_slot)
        table_add(&reporters->per_network, state->network, 1);
    if (old->holds_slot && !keeps_slot)
        table_add(&reporters->per_network, old->network, -1);
    reporter->state = *state;
}

static void retire_if_idle(struct reporters *reporters, struct reporter *reporter)
{
    if (reporter->state.present || list_holds(&reporters->recent, &reporter->recent))
        return;
    struct reporter_state state = reporter->state;
    state.holds_slot = false;
    reporters_set_state(reporters, reporter, &state);
    list_append(&reporters->retiring, &reporter->retiring);
}

void reporters_set_contribution(struct reporters *reporters, struct reporter *reporter,
                                struct contribution *contribution)
{
    totals_remove(reporter->contribution);
    reporter->contribution = contribution;
    if (contribution) {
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
    while ((oldest = FIRST_IN(reporters, counted)) && oldest->state.seen <= stale) {
        oldest->state.present = false;
        reporters_set_contribution(reporters, oldest, NULL);
    }
    while ((oldest = FIRST_IN(reporters, recent)) && oldest->state.seen <= rested) {
        list_remove(&reporters->recent, &oldest->recent);
        retire_if_idle(reporters, oldest);
    }
}

void reporters_free(struct reporters *reporters)
{
    LIST_EACH (link, &reporters->counted)
        free(CONTAINER_OF(link, struct reporter, counted)->contribution);
    pool_free(&reporters->pool);
    table_free(&reporters->by_handle);
    table_free(&reporters->per_network);
}

int64_t reporters_oldest_position(const struct reporters *reporters, int64_t otherwise)
{
    const struct reporter *counted = FIRST_IN(reporters, counted);
    const struct reporter *recent = FIRST_IN(reporters, recent);
    return MIN(counted ? counted->state.last.position : otherwise,
               recent ? recent->state.last.position : otherwise);
}
