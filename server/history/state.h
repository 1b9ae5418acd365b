/* The private state of the history's writing side. Only the store's thread uses it. */
#pragma once

#include "server/history/history.h"

struct history {
    const struct services *services;
    struct report_log *log;
    struct census *census;
    struct peers *peers;

    int64_t period;                      /* the start of the time that the next sample stands for */
    bool outdated;                       /* a retraction has left samples to recompute */
    struct recomputation *recomputation; /* under way, or NULL */
    int64_t pruned_day;                  /* where retention has got to, or 0 */
    struct {
        int64_t recompute;
        int64_t sample;
        int64_t drop_old;
        int64_t prune;
        int64_t limit_size;
    } due; /* on the steady clock */
};

/* recompute.c: does one short step of recomputing the oldest outdated sample, and updates
 * `outdated`. */
struct problem history_recompute_step(struct history *history);

/* recompute.c: drops the work on that sample, if it has begun. */
void history_drop_recomputation(struct history *history);

/* retention.c: does one short step of deleting what is old. Returns whether more is due. */
bool history_run_retention(struct history *history, struct instant now);
