/* Runs the simulated players against a server over HTTP. Each behaves as a game should: it calls
 * when renew_in, next_in and Retry-After tell it to, repeats a report until it is accepted, and
 * leaves at the end. */
#pragma once

#include "cli/shared/simulation/players.h"

struct live_run_options {
    const char *url;
    int64_t duration; /* 0 to run until a signal comes */
    /* The players' first registrations and first reports are spread over these durations. All
     * durations are in milliseconds. */
    int64_t registration_ramp;
    int64_t report_ramp;
};

/* Runs until the duration ends or SIGINT or SIGTERM arrives, and prints a summary. It blocks both
 * signals. A second signal ends it without waiting for the peers to leave. It fails if the server
 * accepted no registration, or none of the reports that were sent. */
struct problem live_run(struct simulation *simulation, const struct live_run_options *options);
