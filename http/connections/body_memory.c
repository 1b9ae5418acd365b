#include "http/connections/body_memory.h"

#include "base/types/networks.h"

#include <stdatomic.h>

#define SETTING "limits.body_memory"

enum {
    SHARES = 8,
};

/* Each figure includes the body. */
struct body_usage {
    int64_t body;
    int64_t address;
    int64_t total;
};

static struct problem test_usage(const struct connection_limits *limits,
                                 const struct caller *caller, struct body_usage used)
{
    const int64_t limit = connection_limits_options(limits)->limits.body_memory;
    if (!limit)
        return NO_PROBLEM;
    /* A single body may be larger than the limit, because it could otherwise never be sent. */
    if (used.total > MAX(limit, used.body))
        return problem_for(5 * SECOND, PROBLEM_UNAVAILABLE,
                           "the server has too many large bodies under way (" SETTING ")");
    /* Likewise, an address's only body may exceed its share while half of the pool is free. */
    if (used.address == used.body && used.total - used.body <= limit / 2)
        return NO_PROBLEM;
    const int64_t share = (limit - used.total) / SHARES;
    if (used.address <= share * MIN(caller_limit(caller, 1), SHARES))
        return NO_PROBLEM;
    return problem_at_limit(
        SETTING,
        problem_for(5 * SECOND, PROBLEM_RATE_LIMITED,
                    "this address is using its whole share of the memory for large bodies (" SETTING
                    ")"));
}

struct problem body_pool_hold(struct body_pool *pool, const struct connection_limits *limits,
                              const struct caller *caller, int64_t *held, size_t size, bool exempt)
{
    const int64_t wanted = size > UNCOUNTED_BODY_SIZE ? (int64_t)size : 0;
    const int64_t more = wanted - *held;
    if (!more)
        return NO_PROBLEM;
    _Atomic int64_t *own =
        &pool->per_network[connection_limits_bucket(limits, network_wide(&caller->address))];
    const struct body_usage used = {wanted, atomic_fetch_add(own, more) + more,
                                    atomic_fetch_add(&pool->total, more) + more};
    const struct problem problem =
        more > 0 && !exempt ? test_usage(limits, caller, used) : NO_PROBLEM;
    if (problem.code) {
        *own -= more;
        pool->total -= more;
    } else {
        *held = wanted;
    }
    return problem;
}
