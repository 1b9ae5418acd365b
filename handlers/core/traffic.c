#include "handlers/core/traffic.h"

#include "base/types/networks.h"
#include "handlers/site.h"

#include <inttypes.h>

static struct problem refusal(const struct call *call, int64_t wait, int64_t limit,
                              const char *what, const char *setting)
{
    return problem_at_limit(setting, problem_for(wait, PROBLEM_RATE_LIMITED,
                                                 "%s has reached the limit of %" PRId64 " %s (%s)",
                                                 network_words(&call->caller->address), limit, what,
                                                 setting));
}

static struct problem admit_download(struct call *call, int64_t limit)
{
    return throttle_take_slot(call->site->throttle, call->request, THROTTLE_DOWNLOAD, limit)
               ? NO_PROBLEM
               : refusal(call, 5 * SECOND, limit, "downloads at once",
                         "limits.downloads_per_address");
}

static struct problem admit_request(struct call *call, int64_t limit)
{
    const int64_t wait = throttle_count(call->site->throttle, call->caller, limit);
    return wait ? refusal(call, wait, limit, "requests in a minute", "limits.requests_per_minute")
                : NO_PROBLEM;
}

struct problem traffic_admit(struct call *call)
{
    const struct settings *settings = app_settings(call->app);
    const struct operation *operation = call->operation;
    if (call->token || (operation && operation->is_unlimited))
        return NO_PROBLEM;
    if (operation && operation->is_download)
        return admit_download(call,
                              caller_limit(call->caller, settings->limits.downloads_per_address));
    return admit_request(call, caller_limit(call->caller, settings->limits.requests_per_minute));
}

struct problem traffic_admit_to_worker(struct call *call)
{
    /* With the default setting, that is a quarter of the queue. Small settings are left whole. */
    const int64_t connections = app_settings(call->app)->limits.connections_per_address;
    const int64_t limit = caller_limit(call->caller, MAX(connections / 4, MIN(connections, 32)));
    if (call->token || call->operation->is_unlimited ||
        throttle_take_slot(call->site->throttle, call->request, THROTTLE_WORKER, limit))
        return NO_PROBLEM;
    return refusal(call, SECOND, limit, "slow requests at once", "limits.connections_per_address");
}
