#include "server/store/cleanup.h"

struct cleanup {
    cleanup_step *step;
    void *context;
    int64_t wall;
    bool more;
};

static struct problem run_step(void *context, struct transaction *transaction)
{
    struct cleanup *cleanup = context;
    cleanup->more = cleanup->step(cleanup->context, transaction, cleanup->wall);
    return NO_PROBLEM;
}

bool cleanup_if_due(struct store *store, struct instant now, int64_t *due, int64_t interval,
                    cleanup_step *step, void *context)
{
    if (now.steady < *due)
        return false;
    struct cleanup cleanup = {step, context, store_retention_wall(store, now, CLOCK_JUMP_GRACE)};
    const bool more = !store_run_here(store, run_step, &cleanup).code && cleanup.more;
    if (!more)
        *due = now.steady + interval;
    return more;
}
