#include "http/throttle.h"

#include "base/quota.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

struct throttle {
    pthread_mutex_t lock;
    struct quota quota;
    struct table downloads; /* under way, by network */
};

struct throttle *throttle_open(void)
{
    struct throttle *throttle = memory_alloc(1, sizeof *throttle);
    pthread_mutex_init(&throttle->lock, NULL);
    return throttle;
}

void throttle_close(struct throttle *throttle)
{
    if (!throttle)
        return;
    quota_free(&throttle->quota);
    table_free(&throttle->downloads);
    pthread_mutex_destroy(&throttle->lock);
    free(throttle);
}

struct problem throttle_admit(struct throttle *throttle, const struct caller *caller, int64_t limit)
{
    if (!limit)
        return NO_PROBLEM;
    const uint64_t network = address_network(&caller->address);
    pthread_mutex_lock(&throttle->lock);
    const int64_t wait = quota_wait(&throttle->quota, network, limit, caller->now.steady);
    if (!wait)
        quota_use(&throttle->quota, network, MINUTE, caller->now.steady);
    pthread_mutex_unlock(&throttle->lock);
    if (!wait)
        return NO_PROBLEM;
    return problem_for(wait, PROBLEM_RATE_LIMITED,
                       "this address has made %" PRId64
                       " requests in a minute, the limit (limits.requests_per_minute)",
                       limit);
}

struct download {
    struct throttle *throttle;
    uint64_t network;
};

static void end_download(void *context)
{
    const struct download *download = context;
    pthread_mutex_lock(&download->throttle->lock);
    table_add(&download->throttle->downloads, download->network, -1);
    pthread_mutex_unlock(&download->throttle->lock);
}

struct problem throttle_admit_download(struct throttle *throttle, struct request *request,
                                       int64_t limit)
{
    if (!limit)
        return NO_PROBLEM;
    struct download *download = arena_alloc(&request->arena, 1, sizeof *download);
    *download = (struct download){throttle, address_network(&request->caller.address)};
    pthread_mutex_lock(&throttle->lock);
    const bool admitted = table_number(&throttle->downloads, download->network) < (uint64_t)limit;
    table_add(&throttle->downloads, download->network, admitted);
    pthread_mutex_unlock(&throttle->lock);
    if (!admitted)
        return problem_for(5 * SECOND, PROBLEM_RATE_LIMITED,
                           "this address has %" PRId64
                           " downloads under way, the limit (limits.downloads_per_address)",
                           limit);
    request_defer(request, end_download, download);
    return NO_PROBLEM;
}
