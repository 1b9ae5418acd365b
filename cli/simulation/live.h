/* Plays the cast against a server over HTTP, as a well-behaved game does: each peer calls when
 * renew_in, next_in and Retry-After tell it to, repeats a report until it is taken, and leaves. */
#pragma once

#include "cli/simulation/cast.h"

struct live_plan {
    const char *url;
    int64_t duration; /* 0 for no end */
    /* The first registrations, and the first reports, are spread over these times. */
    int64_t arrivals;
    int64_t first_reports;
};

/* Ends early on SIGINT or SIGTERM, which it blocks, and a second one skips the leaving. Prints a
 * summary. It is a problem if the server took no registration, or no report of those sent. */
struct problem live_play(struct cast *cast, const struct live_plan *plan);
