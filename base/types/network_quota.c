#include "base/types/network_quota.h"

#include "base/memory.h"
#include "base/types/networks.h"

int64_t network_quota_take(struct network_quota *quota, const struct caller *caller, int64_t limit,
                           int64_t window)
{
    const int64_t now = caller->now.steady;
    const int64_t raised = MIN(caller_limit(caller, limit), QUOTA_MAX);
    const uint64_t narrow = address_network(&caller->address);
    const uint64_t wide = network_wide(&caller->address);
    const int64_t narrow_wait = quota_wait(&quota->narrow, narrow, raised, now);
    const int64_t wide_wait = quota_wait(&quota->wide, wide, raised * WIDE_NETWORK_FACTOR, now);
    if (!limit || narrow_wait || wide_wait)
        return MAX(narrow_wait, wide_wait);
    quota_use(&quota->narrow, narrow, window, now);
    if (!address_is_ipv4(&caller->address))
        quota_use(&quota->wide, wide, window, now);
    return 0;
}

void network_quota_free(struct network_quota *quota)
{
    quota_free(&quota->narrow);
    quota_free(&quota->wide);
}
