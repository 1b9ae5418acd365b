#include "server/census/reporters.h"

#include "base/types/networks.h"

#include <assert.h>
#include <stdlib.h>

#define FIRST_IN(reporters, list) \
    ((reporters)->list.first ? CONTAINER_OF((reporters)->list.first, struct reporter, list) : NULL)

uint64_t reporters_host_of(const struct address *address)
{
    uint64_t host;
    memcpy(&host, address->bytes + sizeof address->bytes - sizeof host, sizeof host);
    return host;
}

struct reporter_state reporters_state_after(const struct report_row *row,
                                            const struct stored_report *report, int64_t seen)
{
    return (struct reporter_state){
        .last = {row->at, report->tick, report->digest, row->position},
        .seen = seen,
        .network = address_network(&row->address),
        .host = reporters_host_of(&row->address),
        .holds_slot = true,
        .present = true,
    };
}

struct reporter *reporters_find(const struct reporters *reporters, uint64_t handle)
{
    return table_pointer(&reporters->by_handle, handle);
}

void reporters_prefetch(const struct reporters *reporters, uint64_t handle, uint64_t network)
{
    table_prefetch(&reporters->by_handle, handle);
    table_prefetch(&reporters->per_network, network);
}

uint32_t reporters_vote(const struct reporters *reporters, uint64_t handle, uint64_t network)
{
    const struct reporter *reporter = reporters_find(reporters, handle);
    const uint64_t wide = network_widen(network);
    const bool has_slot =
        reporter && reporter->state.holds_slot && network_widen(reporter->state.network) == wide;
    const struct table *slots =
        network_is_ipv4(network) ? &reporters->per_network : &reporters->per_wide_network;
    return NETWORK_VOTE / (uint32_t)(table_number(slots, wide) + !has_slot);
}

static struct reporter *find_or_add(struct reporters *reporters, uint64_t handle)
{
    struct reporter *reporter = reporters_find(reporters, handle);
    if (reporter)
        return reporter;
    reporters->pool.item_size = sizeof(struct reporter);
    reporter = pool_alloc(&reporters->pool);
    reporter->handle = handle;
    table_set_pointer(&reporters->by_handle, handle, reporter);
    return reporter;
}

void reporters_delete(struct reporters *reporters, struct reporter *reporter)
{
    assert(list_holds(&reporters->retiring, &reporter->retiring));
    assert(!reporter->contribution && !reporter->state.holds_slot);
    list_remove(&reporters->retiring, &reporter->retiring);
    table_set_pointer(&reporters->by_handle, reporter->handle, NULL);
    pool_release(&reporters->pool, reporter);
}

static void count_slot(struct reporters *reporters, uint64_t network, int64_t change)
{
    table_add(&reporters->per_network, network, change);
    if (!network_is_ipv4(network))
        table_add(&reporters->per_wide_network, network_widen(network), change);
}

static void release_slot(struct reporters *reporters, struct reporter *reporter)
{
    if (reporter->state.holds_slot)
        count_slot(reporters, reporter->state.network, -1);
    reporter->state.holds_slot = false;
}

void reporters_add_report(struct reporters *reporters, uint64_t handle,
                          const struct reporter_state *state, struct contribution *contribution)
{
    assert(contribution && state->present && state->holds_slot);
    struct reporter *reporter = find_or_add(reporters, handle);
    if (!reporter->state.holds_slot || reporter->state.network != state->network) {
        release_slot(reporters, reporter);
        count_slot(reporters, state->network, 1);
    }
    reporter->state = *state;
    totals_remove(reporter->contribution);
    reporter->contribution = contribution;
    list_append(&reporters->counted, &reporter->counted);
    list_append(&reporters->recent, &reporter->recent);
    list_remove(&reporters->retiring, &reporter->retiring);
}

static void retire_if_idle(struct reporters *reporters, struct reporter *reporter)
{
    if (reporter->state.present || list_holds(&reporters->recent, &reporter->recent))
        return;
    release_slot(reporters, reporter);
    list_append(&reporters->retiring, &reporter->retiring);
}

static void end_report(struct reporters *reporters, struct reporter *reporter)
{
    totals_remove(reporter->contribution);
    reporter->contribution = NULL;
    reporter->state.present = false;
    list_remove(&reporters->counted, &reporter->counted);
    retire_if_idle(reporters, reporter);
}

void reporters_add_leaving(struct reporters *reporters, uint64_t handle)
{
    struct reporter *reporter = reporters_find(reporters, handle);
    if (reporter)
        end_report(reporters, reporter);
}

bool reporters_expire(struct reporters *reporters, int64_t stale, int64_t gap_over)
{
    bool ended = false;
    struct reporter *oldest;
    while ((oldest = FIRST_IN(reporters, counted)) && oldest->state.seen <= stale) {
        end_report(reporters, oldest);
        ended = true;
    }
    while ((oldest = FIRST_IN(reporters, recent)) && oldest->state.seen <= gap_over) {
        list_remove(&reporters->recent, &oldest->recent);
        retire_if_idle(reporters, oldest);
    }
    return ended;
}

bool reporters_free_some(struct reporters *reporters, size_t max)
{
    for (struct link *link = reporters->counted.first; link && max; max--) {
        struct reporter *oldest = CONTAINER_OF(link, struct reporter, counted);
        link = link->next;
        list_remove(&reporters->counted, &oldest->counted);
        free(oldest->contribution);
    }
    return reporters->counted.first;
}

void reporters_free(struct reporters *reporters)
{
    reporters_free_some(reporters, SIZE_MAX);
    pool_free(&reporters->pool);
    table_free(&reporters->by_handle);
    table_free(&reporters->per_network);
    table_free(&reporters->per_wide_network);
}

int64_t reporters_oldest_position(const struct reporters *reporters, int64_t otherwise)
{
    const struct reporter *counted = FIRST_IN(reporters, counted);
    const struct reporter *recent = FIRST_IN(reporters, recent);
    return MIN(counted ? counted->state.last.position : otherwise,
               recent ? recent->state.last.position : otherwise);
}
