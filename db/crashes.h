/* Counts of the crash reports among the feedback. */
#pragma once

#include "db/db.h"

struct crash_count {
    const char *version; /* as the game spelled it, or NULL */
    int64_t at;
    int64_t count;
};

struct crash_counts {
    struct crash_count *items;
    size_t count;
};

/* Counts the crashes of [from, to) in steps of `width`. `at` is the start of the step. */
struct crash_counts db_crashes_by_time(struct db *db, struct arena *arena, int64_t from, int64_t to,
                                       int64_t width);

/* Counts the crashes of each version, the most first. `at` is the time of the latest. */
struct crash_counts db_crashes_by_version(struct db *db, struct arena *arena);
