/* A fixed-window rate limiter. Each key may be used a limited number of times in a window that
 * starts at its first use. Expired keys are removed as new keys are added, so no timer is needed. A
 * zeroed quota is empty. `steady` is the time on the steady clock. Only one thread at a time may
 * use a quota. */
#pragma once

#include "base/table.h"

enum {
    QUOTA_MAX = 1000000000,
};

struct quota {
    struct table windows;
    size_t sweep_index; /* the next slot to check for an expired window */
};

/* Returns the milliseconds until the key may be used again, or 0 if it may be used now. A `limit`
 * of 0 means no limit. */
int64_t quota_wait(const struct quota *quota, uint64_t key, int64_t limit, int64_t steady);

/* Counts one use. If the key has no current window, this starts one of `window` milliseconds. */
void quota_use(struct quota *quota, uint64_t key, int64_t window, int64_t steady);

/* Ends the key's window now. */
static inline void quota_clear(struct quota *quota, uint64_t key)
{
    table_set_number(&quota->windows, key, 0);
}

/* Removes a few expired keys. quota_use() does this itself for each new key. */
void quota_sweep(struct quota *quota, int64_t steady);

void quota_free(struct quota *quota);
