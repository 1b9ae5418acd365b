/* What one network may make the census store: census.new_names_per_week, and
 * census.large_reports_per_day. Each is a token bucket that holds one period's amount and refills
 * evenly. They are only in memory, so a restart fills them. Private to server/census/, and only for
 * the store's thread. */
#pragma once

#include "base/table.h"
#include "base/types/caller.h"
#include "server/store/transaction.h"

enum budget_kind {
    BUDGET_NAMES,
    BUDGET_BYTES,
    BUDGET_KINDS,
};

/* A zeroed struct has every bucket full. */
struct budgets {
    struct table full_at[BUDGET_KINDS]; /* steady times, by network. A full bucket has no entry */
    int64_t sweep_due;
};

struct budget_charge {
    const struct caller *caller;
    int64_t amounts[BUDGET_KINDS];
    int64_t limits[BUDGET_KINDS]; /* as in the settings: 0 is off */
};

/* Takes all the amounts, or none and returns a refusal that names the limit. They are given back if
 * the transaction fails. */
struct problem budgets_spend(struct budgets *budgets, struct transaction *transaction,
                             const struct budget_charge *charge);

/* Now and then, forgets the buckets that have refilled. */
void budgets_sweep(struct budgets *budgets, int64_t steady);

void budgets_free(struct budgets *budgets);
