/* When to try again, so that peers which failed together do not come back together. */
#pragma once

#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"

#define LONGEST_BACKOFF (5 * MINUTE)

/* Milliseconds to wait after the nth failure in a row: from a half to all of 2, 4, 8... seconds,
 * on top of what the server asked for. */
static inline int64_t backoff_wait(struct random *random, int64_t failures, int64_t asked)
{
    const int64_t max = MIN(SECOND << MIN(failures, 16), LONGEST_BACKOFF);
    return asked + max / 2 + (int64_t)random_below(random, (uint64_t)max / 2);
}
