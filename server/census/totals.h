/* Sums of reports, adjusted as each report starts or stops to count. They are kept for each
 * partition (one channel and version line), and within it for each country. The census's lock
 * guards the live totals. */
#pragma once

#include "server/census/country_counts.h"
#include "server/census/journal.h"
#include "server/reports/stored_report.h"

/* Shares of NETWORK_VOTE. Neither field depends on the order of the reports, so a sample that is
 * recomputed chooses the same series. */
struct support {
    uint64_t counted; /* the sum over the reports that count */
    uint32_t largest; /* of one report since the last sample, whose counters stay after it ends */
};

static inline uint64_t support_of(const struct support *support)
{
    return MAX(support->counted, support->largest);
}

/* One species in one partition. */
struct tally {
    struct known_name *species;
    uint64_t population;
    uint64_t peers;
    struct support support;
    bool was_alive;      /* a report of the open sample gave it a population */
    uint64_t counters[]; /* summed since the last sample, and then over the reports that count */
};

struct partition {
    struct known_name *channel;
    struct known_name *line; /* or NULL */
    size_t counter_count;
    uint64_t key; /* in the totals' table */
    struct journal *journal;
    uint64_t peers;
    struct support support;
    struct table tallies;   /* by the id of the species */
    struct table countries; /* by country */
};

struct country_totals {
    struct partition *partition;
    uint16_t country;
    uint64_t peers;
    struct country_counts counts;
};

struct totals {
    size_t counter_count;
    struct table partitions;
    struct buffer scratch;
    struct journal *journal; /* see totals_journal() */
};

/* Returns the journal of these totals, which is stopped at first. */
struct journal *totals_journal(struct totals *totals);

/* What one report added, kept so that it can be subtracted again. */
struct contribution;

/* Adds the populations, and with `with_counters` adds the counters to the open sample too. */
struct contribution *totals_add(struct totals *totals, const struct stored_report *stored,
                                uint16_t country, bool with_counters);
/* Returns the contribution of a report that a quarantine leaves out entirely. */
struct contribution *totals_add_nothing(void);
/* Subtracts and frees a contribution, which may be NULL. Its counters stay in the open sample. */
void totals_remove(struct contribution *contribution);

/* After a sample: zeroes the counters, drops whatever no peer reports any more, and stops the
 * journal. */
void totals_start_period(struct totals *totals);

/* Sets `marked` in every name that the totals refer to. */
void totals_mark_names(const struct totals *totals);

/* Afterwards, a contribution that was not removed may only be passed to free(). */
void totals_free(struct totals *totals);
