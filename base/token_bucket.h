/* A token bucket: it fills at a steady rate, and holds one second's worth. A zeroed bucket is full.
 * Only one thread at a time may use it. */
#pragma once

#include "base/clock.h"
#include "base/memory.h"

#include <stdbool.h>

/* The bucket is kept as the time at which it is full again, in microseconds on the steady clock. */
struct token_bucket {
    int64_t full_at;
};

/* Returns the thousandths of the bucket that are used. It is above 1,000 after an overdraft. */
static inline int64_t token_bucket_used(const struct token_bucket *bucket, int64_t steady)
{
    return MAX(bucket->full_at / 1000 - steady, 0);
}

static inline bool token_bucket_is_empty(const struct token_bucket *bucket, int64_t steady)
{
    return token_bucket_used(bucket, steady) >= SECOND;
}

/* Takes tokens, even if the bucket has too few. `rate` is in tokens a second, and 0 is no limit. */
static inline void token_bucket_take(struct token_bucket *bucket, int64_t tokens, int64_t rate,
                                     int64_t steady)
{
    if (rate)
        bucket->full_at =
            MAX(bucket->full_at, steady * 1000) + (tokens * 1000000 + rate / 2) / rate;
}
