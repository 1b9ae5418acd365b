/* Enforces limits.requests_per_minute and limits.downloads_per_address. Any thread may call these
 * functions. They take the throttle's lock, under which nothing else is locked. */
#pragma once

#include "base/problem.h"
#include "http/request.h"

struct throttle;

struct throttle *throttle_open(void);
void throttle_close(struct throttle *throttle);

/* Counts one request, or refuses it. A `limit` of 0 is off. */
struct problem throttle_admit(struct throttle *throttle, const struct caller *caller,
                              int64_t limit);

/* Counts a download for as long as its request lasts, or refuses it. A `limit` of 0 is off. */
struct problem throttle_admit_download(struct throttle *throttle, struct request *request,
                                       int64_t limit);
