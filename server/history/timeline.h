/* Reads the history of populations and of registered peers.
 *
 * A timeline is a range of time cut into equal steps, for one kind of series and one slice. Every
 * series that is read through it has a point for each of those steps, so that series can share a
 * chart. It reads through a worker's database connection and allocates from its arena, so it takes
 * no lock and lasts for one request. */
#pragma once

#include "server/history/points.h"
#include "server/types/report.h"
#include "server/types/slice.h"

enum {
    MAX_POINTS = 5000,
    MAX_VERSIONS = 50,
};

/* The figures are NAN in a gap: a time when the server was down, or left the series out. */
struct point {
    int64_t at;        /* the start of its step */
    double population; /* the mean */
    double peers;      /* the mean */
    double min;
    double max;
    double rank;                       /* at the step's end; also NAN with nothing alive */
    ARRAY_OF(struct counter) counters; /* sums, in the order of census.counters; none in a gap */
};

struct series {
    const char *name;
    ARRAY_OF(struct point) points;
};

struct series_list {
    struct series *items;
    size_t count;
};

struct timeline_range {
    const int64_t *from; /* optional: a day before `to` */
    const int64_t *to;   /* optional: now. Not included */
    int64_t step;        /* the minimum, in seconds */
};

/* Series of one kind and slice, all over the same steps. */
struct timeline {
    struct db *db;
    const struct settings *settings;
    struct arena *arena;
    struct series_key slice;
    struct counter_ids counters;
    struct buckets buckets;
    struct figures *uptime; /* of the grand total, which is in every sample and so shows the gaps */
};

/* The caller sets `db`, `settings` and `arena` first. The slice's country is ignored. The step is
 * the finest that gives at most `max_points`. */
struct problem timeline_open(struct timeline *timeline, enum series_kind kind,
                             const struct slice *slice, const struct timeline_range *range,
                             int64_t wall, size_t max_points);

/* Returns the stored series of a species, or of the total for NULL. Its id is 0 if it was never
 * sampled. */
struct series_row timeline_find(const struct timeline *timeline, const struct name *species);

/* Returns the species or exact versions in the range, those with the most peers first. */
struct series_rows timeline_subjects(const struct timeline *timeline, int64_t max);

/* A series that was never sampled is 0 wherever there is no gap. */
struct series timeline_read(const struct timeline *timeline, const struct series_row *row);

/* Returns the point of one step, without its time and its counters. */
struct point timeline_read_step(const struct timeline *timeline, const struct series_row *row,
                                size_t step);

/* For registered peers: returns the `max` versions that had the most peers over the range, largest
 * first, and then a series "others" if any peers are left. With no version, it is "total". */
struct series_list timeline_read_largest(const struct timeline *timeline, size_t max);

/* Finds the first step that is not a gap, or with `last` the last. Returns false if all are gaps.
 */
bool timeline_find_step(const struct timeline *timeline, bool last, size_t *step);

/* Returns the time of the first sample of that kind, or 0 if there is none. */
int64_t timeline_first_sample(struct db *reader, struct arena *arena, enum series_kind kind);

/* Returns the channels, or with `lines` the version lines, that have a history, as the subjects of
 * their total series. Those with the most peers come first. */
struct series_rows timeline_slices(struct db *reader, struct arena *arena, bool lines, int64_t max);
