/* A listing: the species of one slice, with an index for each order that has been asked for. It is
 * private to the ranking (ranking.h), whose lock guards it.
 *
 * To change a row, call listing_touch() first. listing_settle() then moves the touched rows in the
 * indexes, and must be called before the next read. */
#pragma once

#include "base/list.h"
#include "server/census/feed.h"
#include "server/index/rank_index.h"
#include "server/species/name_search.h"
#include "server/species/ranking.h"

enum {
    /* How many ranges a listing keeps the starting populations of. The portal offers five. */
    LISTING_BASELINES = 6,
    LISTING_ORDERS = RANKING_SORTS + LISTING_BASELINES,
};

/* What tells one step of a timeline from another. It is zeroed for "none". */
struct step_key {
    int64_t tier;
    int64_t from;
    int64_t width;
    int64_t samples;
};

struct row_history {
    struct series_row series;
    int64_t last_seen;
    double before[LISTING_BASELINES]; /* NAN where it is not known */
};

/* All that a row's places in the indexes depend on. */
struct row_figures {
    int64_t population;
    int64_t everywhere;
    int64_t first_seen;
    int32_t peers;
    bool listed; /* a name that has only ever come with zeros is not */
    bool extinct;
};

/* There may be 100,000 of these, so what few of them need is behind pointers, which may be NULL. */
struct listing_row {
    struct rank_item by_key; /* `name` is the key, and `id` the spelling */
    struct row_figures figures;
    struct row_history *history;
    struct row_counters *counters;
    struct row_country *countries; /* a list, once it has been in two countries at a time */
    struct row_name *by_name;      /* made when the order by name first needs it */
    uint32_t number;               /* its place in the listing's rows */
    uint16_t only_country;         /* while it has no list */
    bool reported;                 /* the live totals have it */
    bool touched;
};

struct touched_row {
    struct listing_row *row;
    struct row_figures before;
};

struct listing_rows {
    struct listing_row **items;
    size_t count;
};

struct listing_index {
    uint64_t last_read; /* the listing's `reads` then, or 0 if it is not built */
    struct rank_index index;
};

struct listing {
    struct link by_use;
    struct feed_slice slice;
    uint16_t country;
    bool past;
    struct step_key end; /* of a listing that is past */
    bool has_history;

    struct arena arena;
    struct listing_rows rows; /* oldest first */
    struct table by_world_row;
    struct table countries; /* struct row_country, by the row and the country */
    struct table reporters; /* by country */
    struct ranking_summary summary;
    size_t counts[RANKING_STATUSES];
    struct buffer touched; /* of struct touched_row */

    struct {
        struct step_key start;
        double without_history; /* the population then of a species that has no series */
    } baselines[LISTING_BASELINES];
    size_t next_baseline;

    struct listing_rows sorted; /* by key, as of when an index was last built */
    struct listing_index orders[RANKING_STATUSES][LISTING_ORDERS];
    uint64_t reads;

    struct name_search search; /* of the rows, as far as a search has needed them */
    struct buffer statuses;    /* for each block of the search, a word of bits for each status */
};

void listing_free(struct listing *listing);

/* Adds a row to the world's listing. It copies the name. */
struct listing_row *listing_add_species(struct listing *world, const struct name *name);
/* Both take a row of the world's listing, and return the same species in this one. The first
 * returns NULL if it has none, and the second adds it. */
struct listing_row *listing_find(const struct listing *listing, struct listing_row *in_world);
struct listing_row *listing_row_for(struct listing *listing, struct listing_row *in_world);

void listing_touch(struct listing *listing, struct listing_row *row);
void listing_settle(struct listing *listing);

/* Adds a difference in the listing's slice. `in_world` is NULL for the count of reporters. */
void listing_add_delta(struct listing *listing, struct listing_row *in_world,
                       const struct feed_delta *delta, size_t counter_count);

/* Returns a counter of the row, which is numbered as in a feed_delta. Only the world's listing has
 * the second set. */
int64_t listing_counter(const struct listing_row *row, size_t index);
struct country_presences listing_countries(const struct listing_row *row, struct arena *arena);

/* Gives a row its series. Only before the listing is first read. */
void listing_set_history(struct listing *listing, struct listing_row *row,
                         const struct series_row *series, int64_t interval);

/* Returns the slot with each row's population at the start of the timeline, or LISTING_BASELINES if
 * the timeline has no data. */
size_t listing_baseline(struct listing *listing, const struct timeline *timeline);

/* Returns the key of the timeline's first step with data, or with `last`, of its last. */
struct step_key listing_step_key(const struct timeline *timeline, bool last, size_t *step);

/* Returns the rows of one page, in the arena, and fills `counts`. */
struct listing_rows listing_read(struct listing *listing, const struct ranking_query *query,
                                 size_t baseline, struct arena *arena,
                                 size_t counts[RANKING_STATUSES]);

/* Returns a copy of the row in the arena. A `baseline` of LISTING_BASELINES gives no change. */
struct ranked_species listing_describe(struct listing *listing, const struct listing_row *row,
                                       size_t baseline, int64_t now, struct arena *arena);
