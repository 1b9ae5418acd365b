#include "server/census/budgets.h"

#include "base/random.h"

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

/* A network whose limits a rule has raised gets a new, full bucket, so the rule helps at once. */
static uint64_t key_of(const struct caller *caller)
{
    const uint64_t network = address_network(&caller->address);
    return caller->limit_factor > 1 ? random_mix(network) + (uint64_t)caller->limit_factor
                                    : network;
}

struct problem budgets_spend(struct budgets *budgets, struct transaction *transaction,
                             const struct budget_charge *charge)
{
    const int64_t now = transaction->now.steady;
    const uint64_t key = key_of(charge->caller);
    for (enum budget_kind kind = 0; kind < BUDGET_KINDS; kind++) {
        const int64_t cost = cost_of(charge, kind);
        const int64_t wait =
            cost ? full_at(budgets, kind, key, now) + cost - now - kinds[kind].period : 0;
        if (wait > 0)
            return problem_at_limit(
                kinds[kind].setting,
                problem_for(MIN(wait, kinds[kind].period), PROBLEM_RATE_LIMITED,
                            "one address may send %" PRId64 " %s, and this report's %" PRId64
                            " would exceed that (%s)",
                            caller_limit(charge->caller, charge->limits[kind]), kinds[kind].unit,
                            charge->amounts[kind], kinds[kind].setting));
    }
    for (enum budget_kind kind = 0; kind < BUDGET_KINDS; kind++) {
        const int64_t cost = cost_of(charge, kind);
        if (!cost)
            continue;
        struct pending_costs *pending = transaction_pending(transaction, &pending_costs_type);
        pending->budgets = budgets;
        table_add(&pending->costs[kind], key, cost);
        table_set_number(&budgets->full_at[kind], key,
                         (uint64_t)(full_at(budgets, kind, key, now) + cost));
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
