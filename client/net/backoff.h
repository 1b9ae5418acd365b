/* Exponential backoff with jitter, so that peers which failed together do not retry together. */
#pragma once

#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"

#define LONGEST_BACKOFF (5 * MINUTE)

/* Returns the milliseconds to wait after `failures` failures in a row: a random time between a half
 * and all of 2, 4, 8... seconds (1 for no failures), added to the `retry_after` milliseconds that
 * the server asked for. */
static inline int64_t backoff_wait(struct random *random, int64_t failures, int64_t retry_after)
{
    const int64_t max = MIN(SECOND << MIN(failures, 16), LONGEST_BACKOFF);
    return retry_after + max / 2 + (int64_t)random_below(random, (uint64_t)max / 2);
}
