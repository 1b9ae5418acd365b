#include "server/http/throttle.h"

#include "base/quota.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

struct throttle {
    int64_t limit;
    pthread_mutex_t lock;
    struct quota quota;
};

struct throttle *throttle_open(int64_t requests_per_minute)
{
    struct throttle *throttle = memory_alloc(1, sizeof *throttle);
    throttle->limit = requests_per_minute;
    pthread_mutex_init(&throttle->lock, NULL);
    return throttle;
}

void throttle_close(struct throttle *throttle)
{
    if (!throttle)
        return;
    quota_free(&throttle->quota);
    pthread_mutex_destroy(&throttle->lock);
    free(throttle);
}

struct problem throttle_admit(struct throttle *throttle, const struct caller *caller)
{
    if (!throttle->limit)
        return NO_PROBLEM;
    const uint64_t network = address_network(&caller->address);
    pthread_mutex_lock(&throttle->lock);
    const int64_t wait = quota_wait(&throttle->quota, network, throttle->limit, caller->now.steady);
    if (!wait)
        quota_use(&throttle->quota, network, MINUTE, caller->now.steady);
    pthread_mutex_unlock(&throttle->lock);
    if (!wait)
        return NO_PROBLEM;
    return problem_for(wait, PROBLEM_RATE_LIMITED,
                       "this address has made %" PRId64
                       " requests in a minute, the limit (limits.requests_per_minute)",
                       throttle->limit);
}
