/* Allows each key so many uses in a window that starts with its first use. Keys whose window is
 * over are forgotten as new ones come. One thread at a time. */
#pragma once

#include "base/table.h"

enum {
    QUOTA_MAX = 1000000000,
};

struct quota {
    struct table windows;
    size_t swept; /* the slot that is looked at next */
};

/* Milliseconds until the key may be used again, or 0 if it may now. A `limit` of 0 is off. */
int64_t quota_wait(const struct quota *quota, uint64_t key, int64_t limit, int64_t steady);

/* Counts one use. */
void quota_use(struct quota *quota, uint64_t key, int64_t window, int64_t steady);

void quota_free(struct quota *quota);
