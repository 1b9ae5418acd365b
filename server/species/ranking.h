/* The ranking: every known species with its live figures and its history, in any order and for any
 * slice. A page of it costs about the same among 100,000 species as among 1,000.
 *
 * It keeps a listing (listing.h) of the whole world, and of the slices that were read last. A
 * listing is built when it is first read after a sample. From then on, each read adds what has
 * changed in the census (census/feed.h), and moves only those species in the indexes. So a read is
 * always up to date, and the store's thread does none of the work.
 *
 * Only workers may call, apart from opening and closing. One lock guards the listings, and the
 * census's lock is taken under it. Results are copies in the scope's arena. */
#pragma once

#include "server/census/feed.h"
#include "server/history/timeline.h"
#include "server/species/extinction.h"

struct ranking;

struct ranking_scope {
    struct slice slice;
    struct arena *arena;
    /* The slice's history of populations, over the range that changes are measured in. With NULL,
     * only the living species can be read, and only their live figures. */
    const struct timeline *timeline;
    /* Takes the figures from the timeline's last step, and ignores the country. */
    bool past;
    /* Optional, without a timeline. It saves building the listing again for a later read that has
     * one. */
    struct db *reader;
};

/* A population at the two ends of a range. */
struct population_change {
    bool known;
    int64_t before;
    int64_t after;
};

struct ranked_species {
    struct name name;
    bool extinct; /* now and in the whole world, whatever the scope */
    /* In the scope. Equal populations share a rank, and a population of 0 has rank 0. */
    int64_t population;
    int64_t peers;
    int64_t rank;
    /* The rest are of all countries. */
    int64_t everywhere; /* the population */
    struct population_change change;
    int64_t first_seen; /* both are 0 if it has never been reported in the slice */
    int64_t last_seen;
    int64_t peak;
    int64_t peak_at;
    struct series_row series; /* its id is 0 before the first sample. It has no subject */
};

struct ranking_summary {
    int64_t living; /* species */
    int64_t known;
    int64_t total; /* creatures */
    int64_t total_everywhere;
    int64_t peers; /* whose reports count */
};

enum ranking_status {
    RANKING_LIVING,
    RANKING_EXTINCT,
    RANKING_ALL,
    RANKING_STATUSES,
};

enum ranking_sort {
    RANKING_BY_POPULATION, /* and then the last seen first */
    RANKING_BY_NAME,
    RANKING_BY_PEERS,
    RANKING_BY_CHANGE,
    RANKING_BY_PEAK,
    RANKING_BY_FIRST_SEEN,
    RANKING_BY_LAST_SEEN,
    RANKING_SORTS,
};

struct ranking_query {
    enum ranking_status status;
    enum ranking_sort sort;
    bool reversed;      /* the usual order is from the largest or latest down, and from A to Z */
    const char *search; /* optional: see base/text/match.h */
    int64_t below;      /* optional, in the usual order: starts at the first value below this */
    size_t skip;
    size_t limit;
};

struct ranking_page {
    struct ranking_summary summary;
    size_t counts[RANKING_STATUSES]; /* of the species that match the search */
    ARRAY_OF(struct ranked_species) species;
};

struct country_presence {
    uint16_t country;
    int64_t population;
    int64_t peers;
};

struct country_presences {
    struct country_presence *items;
    size_t count;
};

struct species_details {
    struct ranking_summary summary;
    struct ranked_species species;
    struct country_presences countries; /* none in a scope that is past */
    const int64_t *unsampled; /* the counters that are in no sample yet, in all countries */
};

/* One species, summed over the reports that count now. */
struct presence {
    int64_t population;
    int64_t peers;
    int64_t *counters; /* in the order of census.counters */
};

/* What a filter can offer. The lists may repeat a member, and are cut off if there are many. */
struct ranking_slices {
    struct feed_names channels;
    struct feed_names lines;
    ARRAY_OF(uint16_t) countries;
};

/* Closes after the workers have stopped. */
struct ranking *ranking_open(const struct services *services, struct rules *rules,
                             struct census *census);
/* Call it before the store and the workers start, and after any sample that was left open. */
struct problem ranking_start(struct ranking *ranking);
void ranking_close(struct ranking *ranking);

const struct extinction_rule *ranking_extinction_rule(const struct ranking *ranking);

struct ranking_page ranking_read(struct ranking *ranking, const struct ranking_scope *scope,
                                 const struct ranking_query *query);

/* Returns false if the species has neither been reported nor introduced, or is blacklisted. One
 * that is known only outside the scope is found, without figures. The scope needs a timeline. */
bool ranking_find(struct ranking *ranking, const struct ranking_scope *scope,
                  const struct name *name, struct species_details *details);

/* Returns the presence of each of `count` species in the whole world. */
struct presence *ranking_presence(struct ranking *ranking, struct db *reader,
                                  const struct name *species, size_t count, struct arena *arena);

/* Returns up to `max` channels and lines from the history, those with the most peers first, and as
 * many from the live totals. */
struct ranking_slices ranking_slices(struct ranking *ranking, struct db *reader,
                                     struct arena *arena, size_t max);

/* Returns the change of any series from the timeline's first step with data, to `after`. */
struct population_change ranking_change(const struct timeline *timeline,
                                        const struct series_row *series, int64_t after);
