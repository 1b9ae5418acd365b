/* Population reports, and the live totals that they add up to. Any thread may call. */
#pragma once

#include "base/completion.h"
#include "base/table.h"
#include "server/peers/peers.h"
#include "server/rules/report.h"

struct census;

struct receipt {
    bool accepted;
    bool duplicate;
    int64_t next_in;                    /* seconds */
    ARRAY_OF(const char *) ignored;     /* counters that are not in census.counters */
    ARRAY_OF(const char *) blacklisted; /* species that are left out of the totals */
};

struct species_total {
    struct name name;
    int64_t population;
    int64_t peers;
};

struct population {
    int64_t as_of;
    int64_t peers; /* whose reports count */
    int64_t total;
    ARRAY_OF(struct species_total) species; /* the living, largest first */
};

/* Rebuilds the totals from the stored reports. Samples include the peers' headcounts. */
struct problem census_open(const struct services *services, struct peers *peers,
                           struct census **census);
/* After the store has stopped. */
void census_close(struct census *census);

/* Completes once the report is on disk and in the totals, or is refused. Until then the census may
 * use every argument from another thread. */
void census_report(struct census *census, const struct report *report, const struct caller *caller,
                   struct arena *arena, struct receipt *receipt, struct completion *completion);

/* Takes the peer's report out of the totals. Completes like a report, also for an unknown id. */
void census_leave(struct census *census, const struct uuid *peer, const struct caller *caller,
                  struct arena *arena, struct completion *completion);

/* Takes time in proportion to the living species: not for a network thread. */
struct population census_population(struct census *census, const struct slice *slice,
                                    struct arena *arena);

/* One species in the reports that count now. */
struct presence {
    int64_t population;
    int64_t peers;
    int64_t *counters; /* sums over those reports, in the order of census.counters */
};

/* Adds to each struct presence that `wanted` holds under the id of a species' name. Takes as long
 * as census_population(). */
void census_presence(struct census *census, const struct table *wanted);

/* Whether a deny_species rule holds for everybody. Such a species is not shown. */
bool census_is_blacklisted(const struct census *census, const struct name *species);
