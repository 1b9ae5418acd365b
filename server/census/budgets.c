#include "server/census/budgets.h"

#include "base/random.h"
#include "base/types/networks.h"

#include <inttypes.h>

static const struct {
    int64_t period;
    const char *unit;
    const char *setting;
} kinds[BUDGET_KINDS] = {
    [BUDGET_NAMES] = {7 * DAY, "new names of species, channels and versions a week",
                      "census.new_names_per_week"},
    [BUDGET_BYTES] = {DAY, "bytes of large reports a day", "census.large_reports_per_day"},
};

struct pending_costs {
    struct budgets *budgets;
    struct table costs[BUDGET_KINDS]; /* by network */
};

static void end_pending(void *state, bool committed)
{
    struct pending_costs *pending = state;
    for (enum budget_kind kind = 0; kind < BUDGET_KINDS; kind++) {
        if (!committed)
            TABLE_EACH (slot, &pending->costs[kind])
                table_add(&pending->budgets->full_at[kind], slot->key, -(int64_t)slot->number);
        table_free(&pending->costs[kind]);
    }
}

static const struct pending_type pending_costs_type = {sizeof(struct pending_costs), end_pending};

/* Returns the time in which the bucket refills by the amount. */
static int64_t cost_of(const struct budget_charge *charge, enum budget_kind kind)
{
    const int64_t limit = caller_limit(charge->caller, charge->limits[kind]);
    return limit ? charge->amounts[kind] * kinds[kind].period / limit : 0;
}

static int64_t full_at(const struct budgets *budgets, enum budget_kind kind, uint64_t network,
                       int64_t now)
{
    return MAX((int64_t)table_number(&budgets->full_at[kind], network), now);
}

/* One of the buckets that a report is charged to. */
struct charged_bucket {
    uint64_t key;
    int64_t factor; /* of its size to the caller's limit */
};

/* Fills the caller's own bucket and, for IPv6, that of its /48. Returns their count. A network
 * whose limits a rule has raised gets new, full buckets, so the rule helps at once. */
static size_t buckets_of(const struct caller *caller, struct charged_bucket buckets[static 2])
{
    const uint64_t raised = (uint64_t)caller_limit(caller, 1);
    buckets[0] = (struct charged_bucket){random_mix(address_network(&caller->address)) + raised, 1};
    buckets[1] = (struct charged_bucket){random_mix(network_wide(&caller->address)) - raised,
                                         WIDE_NETWORK_FACTOR};
    return address_is_ipv4(&caller->address) ? 1 : 2;
}

static struct problem refusal_of(const struct budget_charge *charge, enum budget_kind kind,
                                 int64_t factor, int64_t wait)
{
    const int64_t limit = factor * caller_limit(charge->caller, charge->limits[kind]);
    const int64_t amount = charge->amounts[kind];
    return problem_at_limit(
        kinds[kind].setting,
        problem_for(MIN(wait, kinds[kind].period), PROBLEM_RATE_LIMITED,
                    "one %s may send %" PRId64 " %s, and this report's %" PRId64 " %s (%s)",
                    factor > 1 ? "IPv6 /48" : "address", limit, kinds[kind].unit, amount,
                    amount > limit ? "are too many even after a wait" : "would exceed that",
                    kinds[kind].setting));
}

struct problem budgets_spend(struct budgets *budgets, struct transaction *transaction,
                             const struct budget_charge *charge)
{
    const int64_t now = transaction->now.steady;
    struct charged_bucket buckets[2];
    const size_t count = buckets_of(charge->caller, buckets);
    for (enum budget_kind kind = 0; kind < BUDGET_KINDS; kind++)
        for (size_t i = 0; i < count && charge->amounts[kind]; i++) {
            const int64_t cost = cost_of(charge, kind) / buckets[i].factor;
            const int64_t wait =
                full_at(budgets, kind, buckets[i].key, now) + cost - now - kinds[kind].period;
            if (cost && wait > 0)
                return refusal_of(charge, kind, buckets[i].factor, wait);
        }
    for (enum budget_kind kind = 0; kind < BUDGET_KINDS; kind++)
        for (size_t i = 0; i < count && charge->amounts[kind]; i++) {
            const int64_t cost = cost_of(charge, kind) / buckets[i].factor;
            struct pending_costs *pending = transaction_pending(transaction, &pending_costs_type);
            pending->budgets = budgets;
            table_add(&pending->costs[kind], buckets[i].key, cost);
            table_set_number(&budgets->full_at[kind], buckets[i].key,
                             (uint64_t)(full_at(budgets, kind, buckets[i].key, now) + cost));
        }
    return NO_PROBLEM;
}

void budgets_sweep(struct budgets *budgets, int64_t steady)
{
    if (steady < budgets->sweep_due)
        return;
    budgets->sweep_due = steady + HOUR;
    for (enum budget_kind kind = 0; kind < BUDGET_KINDS; kind++) {
        struct table kept = {0};
        TABLE_EACH (slot, &budgets->full_at[kind])
            if ((int64_t)slot->number > steady)
                table_set_number(&kept, slot->key, slot->number);
        table_free(&budgets->full_at[kind]);
        budgets->full_at[kind] = kept;
    }
}

void budgets_free(struct budgets *budgets)
{
    for (enum budget_kind kind = 0; kind < BUDGET_KINDS; kind++)
        table_free(&budgets->full_at[kind]);
}
