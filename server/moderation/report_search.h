/* Searching the kept reports: single reports, and the senders who reported the most.
 *
 * For workers. The searches only read, in the worker's own transaction, so they never hold up a new
 * report. Their time is in proportion to the reports of the period. Results are in the arena. */
#pragma once

#include "server/reports/report_log.h"

/* A member that is zeroed selects all. */
struct report_search {
    struct report_filter filter;
    struct name channel;
    struct name species;    /* selects the reports that have it, and is what `population` counts */
    int64_t min_population; /* of the species, or without one, of the whole report */
};

struct found_species {
    const char *name;
    int64_t population;
};

struct found_report {
    int64_t position;
    int64_t at;
    uint64_t peer;
    struct address address;
    uint16_t country;
    const char *channel;
    struct version version;
    int64_t tick;
    int64_t population;
    int64_t species_count;
    ARRAY_OF(struct found_species) species; /* the ten largest, largest first */
};

struct found_reports {
    ARRAY_OF(struct found_report) reports;
    int64_t next; /* the `before` that gives the next page, or 0 on the last */
};

/* Returns up to `max` reports, newest first. `before` is 0 for the first page. */
struct found_reports moderation_reports(const struct report_log *log, struct db *reader,
                                        const struct report_search *search, int64_t before,
                                        size_t max, struct arena *arena);

/* One peer, or all the peers of one IPv4 address or IPv6 /64. */
struct sender {
    struct address_range network;
    int64_t peers;
    int64_t reports;
    int64_t population; /* the sum of each peer's highest population */
    int64_t first_at;
    int64_t last_at;

    /* The rest describes the report with the highest population. */
    uint64_t peer;
    uint16_t country;
    int64_t peak;
    int64_t peak_at;
    const char *channel;
    const char *species; /* its largest, or NULL if it has none */
};

enum sender_grouping {
    SENDERS_BY_NETWORK,
    SENDERS_BY_PEER, /* a peer that moved appears once for each network */
};

struct senders {
    ARRAY_OF(struct sender) senders; /* the highest population first */
    /* These are of all senders, listed or not. */
    int64_t total;
    int64_t reports;
    int64_t population;
    int64_t median; /* of their populations */
};

/* Returns up to `max` senders, after the first `skip`. */
struct senders moderation_senders(const struct report_log *log, struct db *reader,
                                  const struct report_search *search, enum sender_grouping grouping,
                                  size_t skip, size_t max, struct arena *arena);

/* Whether the filter's period has so few reports that a page may search them without being asked.
 */
bool moderation_is_quick(struct db *reader, const struct report_filter *filter);

/* Whether one of the sender's reports lies far above the median of at least three senders. */
bool sender_stands_out(const struct sender *sender, const struct senders *all);
