/* limits.requests_per_minute. Any thread may call. */
#pragma once

#include "base/problem.h"
#include "server/caller.h"

struct throttle;

struct throttle *throttle_open(int64_t requests_per_minute);
void throttle_close(struct throttle *throttle);

/* Counts one request, or refuses it. */
struct problem throttle_admit(struct throttle *throttle, const struct caller *caller);
