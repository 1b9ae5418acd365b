/* The limits on one address's traffic. Calls with a token are exempt. Each limit is raised by the
 * caller's `limit_factor`. For the network threads. */
#pragma once

#include "handlers/core/operation.h"

/* Applies limits.requests_per_minute, or limits.downloads_per_address for a download. The call's
 * operation may be NULL. */
struct problem traffic_admit(struct call *call);

/* Refuses a call whose address already has its share of the workers' queue. */
struct problem traffic_admit_to_worker(struct call *call);
