/* Clocks. Code reads the time from a clock that is passed to it, so that a test can advance the
 * time without waiting. All durations and times are in milliseconds. Any thread may read a
 * clock. */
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

/* Converts a wall time to the steady clock. A time in the future counts as now. */
int64_t clock_steady_at(struct instant now, int64_t wall);

/* Returns the start of the period that contains `time`. Periods are counted from 1970. */
int64_t clock_floor(int64_t time, int64_t period);

/* A clock for tests and simulations, which moves only in manual_clock_advance(). */
struct manual_clock {
    struct clock clock;
    _Atomic int64_t wall;
    _Atomic int64_t steady;
};

void manual_clock_start(struct manual_clock *clock, int64_t wall);
void manual_clock_advance(struct manual_clock *clock, int64_t duration);
