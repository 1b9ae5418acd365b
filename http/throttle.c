#include "http/throttle.h"

#include "base/quota.h"
#include "base/random.h"
#include "base/types/networks.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    /* When a quota has this many networks, further ones share its overflow keys. */
    MAX_NETWORKS = 450 * 1000,
    OVERFLOW_KEYS = 1 << 16,
};

struct throttle {
    pthread_mutex_t lock;
    struct quota requests;
    struct quota wide_requests; /* IPv6 only */
    struct slot_counts {
        struct table by_network;
        struct table by_wide_network;
    } slots[THROTTLE_SLOTS];
};

struct taken_slot {
    struct throttle *throttle;
    struct slot_counts *counts;
    uint64_t network;
    uint64_t wide_network;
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
    quota_free(&throttle->requests);
    quota_free(&throttle->wide_requests);
    for (size_t i = 0; i < THROTTLE_SLOTS; i++) {
        table_free(&throttle->slots[i].by_network);
        table_free(&throttle->slots[i].by_wide_network);
    }
    pthread_mutex_destroy(&throttle->lock);
    free(throttle);
}

static int64_t wide_limit(int64_t limit)
{
    return MIN(limit, QUOTA_MAX) * WIDE_NETWORK_FACTOR;
}

/* The overflow keys are small numbers, which no network of a real caller has. */
static uint64_t key_in(struct quota *quota, uint64_t network, int64_t steady)
{
    if (quota->windows.count < MAX_NETWORKS || table_number(&quota->windows, network))
        return network;
    quota_sweep(quota, steady);
    return 1 + random_mix(network ^ quota->windows.seed) % OVERFLOW_KEYS;
}

int64_t throttle_count(struct throttle *throttle, const struct caller *caller, int64_t limit)
{
    if (!limit)
        return 0;
    const int64_t now = caller->now.steady;
    const bool is_ipv6 = !address_is_ipv4(&caller->address);
    pthread_mutex_lock(&throttle->lock);
    const uint64_t key = key_in(&throttle->requests, address_network(&caller->address), now);
    const uint64_t wide_key =
        is_ipv6 ? key_in(&throttle->wide_requests, network_wide(&caller->address), now) : 0;
    int64_t wait = quota_wait(&throttle->requests, key, limit, now);
    if (!wait && is_ipv6)
        wait = quota_wait(&throttle->wide_requests, wide_key, wide_limit(limit), now);
    if (!wait)
        quota_use(&throttle->requests, key, MINUTE, now);
    if (!wait && is_ipv6)
        quota_use(&throttle->wide_requests, wide_key, MINUTE, now);
    pthread_mutex_unlock(&throttle->lock);
    return wait;
}

static void count_slot(const struct taken_slot *taken, int64_t change)
{
    table_add(&taken->counts->by_network, taken->network, change);
    table_add(&taken->counts->by_wide_network, taken->wide_network, change);
}

static void release_slot(void *context)
{
    const struct taken_slot *taken = context;
    pthread_mutex_lock(&taken->throttle->lock);
    count_slot(taken, -1);
    pthread_mutex_unlock(&taken->throttle->lock);
}

bool throttle_take_slot(struct throttle *throttle, struct request *request, enum throttle_slot slot,
                        int64_t limit)
{
    if (!limit)
        return true;
    const struct address *address = &request->caller.address;
    struct slot_counts *counts = &throttle->slots[slot];
    struct taken_slot *taken = arena_alloc(&request->arena, 1, sizeof *taken);
    *taken = (struct taken_slot){throttle, counts, address_network(address), network_wide(address)};
    pthread_mutex_lock(&throttle->lock);
    const bool is_free =
        (int64_t)table_number(&counts->by_network, taken->network) < limit &&
        (int64_t)table_number(&counts->by_wide_network, taken->wide_network) < wide_limit(limit);
    if (is_free)
        count_slot(taken, 1);
    pthread_mutex_unlock(&throttle->lock);
    if (is_free)
        request_defer(request, release_slot, taken);
    return is_free;
}
