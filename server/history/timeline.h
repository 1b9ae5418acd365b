/* Reading the history of populations and of registered peers. For a worker thread. */
#pragma once

#include "server/history/points.h"
#include "server/types/report.h"
#include "server/types/slice.h"

enum {
    MAX_POINTS = 5000,
    MAX_VERSIONS = 50,
};

/* The figures are NAN in a gap: a time when the server was down, or had no room for the series. */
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

struct timeline_range {
    const int64_t *from; /* optional: a day before `to` */
    const int64_t *to;   /* optional: now. Not included */
    int64_t step;        /* the least, in seconds */
};

/* Series of one kind and slice, all over the same steps. */
struct timeline {
    struct db *db;
    const struct settings *settings;
    struct arena *arena;
    struct series_key slice;
    struct counter_ids counters;
    struct buckets buckets;
    struct figures *uptime; /* the grand total, which is in every sample */
};

/* The slice's country plays no part. The step is the finest that gives at most `max_points`. */
struct problem timeline_open(struct timeline *timeline, enum series_kind kind,
                             const struct slice *slice, const struct timeline_range *range,
                             int64_t wall, size_t max_points);

/* The stored series of a species, or of the total for NULL. Its id is 0 if it was never sampled. */
struct series_row timeline_find(const struct timeline *timeline, const struct name *species);

/* The species or exact versions that the range has, those with the most peers first. */
struct series_rows timeline_subjects(const struct timeline *timeline, int64_t max);

/* A series that was never sampled is 0 wherever there is no gap. */
struct series timeline_read(const struct timeline *timeline, const struct series_row *row);

/* The mean population in one of the steps, or NAN in a gap. */
double timeline_read_step(const struct timeline *timeline, const struct series_row *row,
                          size_t step);

/* Returns the series of the registered peers in the timeline's slice. */
struct series_row timeline_find_peers(const struct timeline *timeline);

/* Returns the time of the first sample of that kind, or 0 if there is none. */
int64_t timeline_first_sample(struct db *reader, struct arena *arena, enum series_kind kind);

/* Returns the channels, or with `lines` the version lines, that have a history, as the subjects of
 * their total series. Those with the most peers come first. */
struct series_rows timeline_slices(struct db *reader, struct arena *arena, bool lines, int64_t max);
