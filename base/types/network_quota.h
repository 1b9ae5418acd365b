/* A quota (base/quota.h) for each caller's network, and a larger one for the IPv6 /48 around it
 * (networks.h). Both follow the caller's limit factor. A zeroed one is empty. Only one thread at a
 * time may use it. */
#pragma once

#include "base/quota.h"
#include "base/types/caller.h"

struct network_quota {
    struct quota narrow;
    struct quota wide;
};

/* Counts one use in a window of that many milliseconds, and returns 0. If the caller has reached
 * `limit`, it counts nothing, and returns the milliseconds to wait. A limit of 0 is off. */
int64_t network_quota_take(struct network_quota *quota, const struct caller *caller, int64_t limit,
                           int64_t window);

void network_quota_free(struct network_quota *quota);
