#include "server/access/proxy_watch.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    ENOUGH_LEAD = 100,
};

struct proxy_watch {
    /* How many more of the recent requests were relayed by public addresses than were not. While it
     * is 0, as on a server that is set up rightly, a request only reads it. */
    _Atomic int64_t lead;

    pthread_mutex_t lock; /* for what follows */
    struct address proxy;
    int64_t warn_until; /* on the steady clock, or 0 */
};

struct proxy_watch *proxy_watch_open(void)
{
    struct proxy_watch *watch = memory_alloc(1, sizeof *watch);
    pthread_mutex_init(&watch->lock, NULL);
    return watch;
}

void proxy_watch_close(struct proxy_watch *watch)
{
    if (!watch)
        return;
    pthread_mutex_destroy(&watch->lock);
    free(watch);
}

void proxy_watch_note(struct proxy_watch *watch, const struct caller *caller, bool relayed)
{
    if (!relayed) {
        if (watch->lead > 0)
            watch->lead--;
        return;
    }
    if (!address_is_private(&caller->address) && watch->lead < ENOUGH_LEAD) {
        watch->lead++;
        return;
    }
    pthread_mutex_lock(&watch->lock);
    watch->proxy = caller->address;
    watch->warn_until = caller->now.steady + DAY;
    pthread_mutex_unlock(&watch->lock);
}

void proxy_watch_reset(struct proxy_watch *watch)
{
    watch->lead = 0;
    pthread_mutex_lock(&watch->lock);
    watch->warn_until = 0;
    pthread_mutex_unlock(&watch->lock);
}

const char *proxy_watch_warning(struct proxy_watch *watch, struct instant now, struct arena *arena)
{
    char proxy[ADDRESS_TEXT_SIZE];
    pthread_mutex_lock(&watch->lock);
    const bool is_recent = now.steady < watch->warn_until;
    address_format(&watch->proxy, proxy);
    pthread_mutex_unlock(&watch->lock);
    if (!is_recent)
        return NULL;
    return arena_format(arena,
                        "requests come through a proxy at %s, so its players all have that "
                        "address. If the proxy is yours, it must be in server.trusted_proxies and "
                        "send X-Forwarded-For",
                        proxy);
}
