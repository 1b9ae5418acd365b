/* Counts each address's requests: how many it makes in a minute, and how many of a costly kind it
 * has in progress. An IPv6 /48 is counted too (networks.h). Memory is bounded however many
 * addresses call. Any thread may call these functions. They take the throttle's lock, under which
 * nothing else is locked. */
#pragma once

#include "http/request.h"

enum throttle_slot {
    THROTTLE_DOWNLOAD,
    THROTTLE_WORKER, /* a request that waits for a worker, or runs on one */
    THROTTLE_SLOTS,
};

struct throttle;

struct throttle *throttle_open(void);
void throttle_close(struct throttle *throttle);

/* Counts one request and returns 0, or returns the milliseconds until the caller may make another.
 * A `limit` of 0 is off. */
int64_t throttle_count(struct throttle *throttle, const struct caller *caller, int64_t limit);

/* Takes one of the caller's `limit` slots until the request ends. Returns false if all are taken. A
 * `limit` of 0 is off. */
bool throttle_take_slot(struct throttle *throttle, struct request *request, enum throttle_slot slot,
                        int64_t limit);
