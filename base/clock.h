/* Time is passed in, so that a test can live through a year in a second. Durations and instants
 * are in milliseconds. Any thread may read a clock. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#define SECOND INT64_C(1000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

struct instant {
    int64_t wall;   /* since 1970 in UTC: for what is stored or shown */
    int64_t steady; /* never jumps, and is never negative: for what expires */
};

struct clock {
    struct instant (*read)(const struct clock *clock);
};

extern const struct clock system_clock;

static inline struct instant clock_now(const struct clock *clock)
{
    return clock->read(clock);
}

/* When a wall time fell on the steady clock. A time in the future counts as now. */
int64_t clock_steady_at(struct instant now, int64_t wall);

/* The start of the period that holds `time`, with periods counted from 1970. */
int64_t clock_floor(int64_t time, int64_t period);

/* A clock that moves only when it is told to. */
struct manual_clock {
    struct clock clock;
    _Atomic int64_t wall;
    _Atomic int64_t steady;
};

void manual_clock_start(struct manual_clock *clock, int64_t wall);
void manual_clock_advance(struct manual_clock *clock, int64_t duration);
