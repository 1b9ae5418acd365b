/* The live totals, adjusted by each world that comes or goes. They are kept for each realm (one
 * channel and version line), and within it for each country. The census's lock guards them. */
#pragma once

#include "server/census/country_counts.h"
#include "server/reports/stored_report.h"

/* One species in a realm. */
struct tally {
    struct known_name *species;
    uint64_t population;
    uint64_t peers;
    uint64_t counters[]; /* those since the last sample, and then those of the shares in it now */
};

struct partition {
    struct known_name *channel;
    struct known_name *line; /* or NULL */
    size_t counter_count;
    uint64_t peers;
    struct table tallies;   /* by the id of the species */
    struct table countries; /* by country */
};

struct country_totals {
    struct partition *partition;
    uint64_t peers;
    struct country_counts counts;
};

struct totals {
    size_t counter_count;
    struct table partitions;
    struct buffer scratch;
};

/* What one world adds, to be handed back when it goes. */
struct contribution;

struct contribution *totals_add(struct totals *totals, const struct stored_report *stored,
                                uint16_t country, bool with_counters);
/* For a world that is left out. */
struct contribution *totals_add_nothing(void);
/* Frees the share, which may be NULL. Its counters stay in those since the last sample. */
void totals_remove(struct contribution *contribution);

/* After a sample: zeroes the counters, and drops whatever no peer reports any more. */
void totals_start_period(struct totals *totals);

/* A share that is still out can then only be passed to free(). */
void totals_free(struct totals *totals);
