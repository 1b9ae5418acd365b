#include "server/census/pending.h"

struct pending_reporters {
    const struct reporters *committed;
    struct table states;      /* by handle */
    struct table slots_taken; /* both by network */
    struct table slots_freed;
};

static void end_pending(void *state, bool committed)
{
    (void)committed;
    struct pending_reporters *pending = state;
    table_free(&pending->states);
    table_free(&pending->slots_taken);
    table_free(&pending->slots_freed);
}

struct pending_reporters *pending_reporters_of(struct transaction *transaction,
                                               const struct reporters *committed)
{
    static const struct pending_type type = {sizeof(struct pending_reporters), end_pending};
    struct pending_reporters *pending = transaction_pending(transaction, &type);
    pending->committed = committed;
    return pending;
}

const struct reporter_state *pending_reporters_latest(const struct pending_reporters *pending,
                                                      uint64_t handle)
{
    const struct reporter_state *state = table_pointer(&pending->states, handle);
    if (state)
        return state;
    const struct reporter *reporter = reporters_find(pending->committed, handle);
    return reporter ? &reporter->state : NULL;
}

int64_t pending_reporters_on_network(const struct pending_reporters *pending, uint64_t network)
{
    return (int64_t)(table_number(&pending->committed->per_network, network) +
                     table_number(&pending->slots_taken, network) -
                     table_number(&pending->slots_freed, network));
}

void pending_reporters_set(struct pending_reporters *pending, uint64_t handle,
                           const struct reporter_state *before, struct reporter_state *after)
{
    table_set_pointer(&pending->states, handle, after);
    const bool had_slot = before && before->holds_slot;
    if (had_slot && after->holds_slot && before->network == after->network)
        return;
    if (had_slot)
        table_add(&pending->slots_freed, before->network, 1);
    if (after->holds_slot)
        table_add(&pending->slots_taken, after->network, 1);
}
