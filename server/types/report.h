/* A population report as a peer sends it: every species in that peer's world, with its numbers. The
 * handlers fill it, the rules test it, and the census stores and counts it. */
#pragma once

#include "base/types/name.h"
#include "base/types/uuid.h"
#include "base/types/version.h"

struct counter {
    const char *name;
    int64_t value; /* never negative */
};

struct reported_species {
    struct name name;
    int64_t population;                /* never negative */
    ARRAY_OF(struct counter) counters; /* events since the last report */
};

struct report {
    struct uuid peer;
    struct version version; /* optional */
    struct name channel;    /* optional */
    int64_t tick;
    ARRAY_OF(struct reported_species) species;
    /* The version and channel come from a registration, so they may differ in a mere repeat. */
    bool origin_implied;
    /* If not 0, a peer that has been silent for longer is refused with PROBLEM_NOT_FOUND. */
    int64_t max_silence;
    /* If set, any report within census.min_gap is PROBLEM_TOO_SOON, even with a stale tick. */
    bool gap_before_tick;
};
