/* What went into each recent sample, so that it can be recomputed after a retraction. */
#pragma once

#include "db/series.h"

/* The columns are described in the table's migration. */
struct sample_row {
    int64_t at;
    int64_t step;
    int64_t taken_at;
    int64_t fresh_since;
    int64_t fresh_from;
    int64_t counted_from;
    int64_t reports_end;
    int64_t edition;
};

struct sample_rows {
    struct sample_row *items;
    size_t count;
};

void db_samples_add(struct db *db, const struct sample_row *row);
void db_samples_drop_before(struct db *db, int64_t at);

/* Returns a position in the report log such that every earlier row came before `wall`. */
int64_t db_samples_position_before(struct db *db, int64_t wall);

/* Returns the start of the oldest period whose reports are all kept, or 0 if there is none. */
int64_t db_samples_oldest_whole(struct db *db);

/* A run of reports, by the position of its first and the position and time of its last. */
struct report_run {
    int64_t first;
    int64_t last;
    int64_t last_at;
};

/* These count, and mark as outdated, the samples that may hold a report of the run and can still be
 * recomputed, since all their reports are kept. */
int64_t db_samples_count_touched(struct db *db, const struct report_run *run);
void db_samples_outdate(struct db *db, const struct report_run *run);
int64_t db_samples_count_outdated(struct db *db);

struct outdated_period {
    int64_t at;
    /* More than one if the clock was set back, and none if some of their reports have been deleted.
     */
    struct sample_rows samples;
};

struct outdated_period db_samples_oldest_outdated(struct db *db, struct arena *arena);
bool db_samples_is_outdated(struct db *db, int64_t at);
void db_samples_clear_outdated(struct db *db, int64_t at);

struct keyed_series {
    struct series_key key;
    struct series_row row; /* without its subject */
};

struct keyed_series_list {
    struct keyed_series *items;
    size_t count;
};

/* Returns the series of populations that have a block with this tier, step and start. */
struct keyed_series_list db_samples_series_in(struct db *db, struct arena *arena,
                                              const struct block_key *block);
void db_samples_set_summary(struct db *db, const struct series_row *row);
