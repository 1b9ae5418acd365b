/* Activity: how many reports the server accepted and how many requests it refused, over time, for
 * the console's charts.
 *
 * The counts are kept in memory, and written once in each census.interval. So a crash loses at most
 * one interval's counts. They are kept for 31 days. There is no lock. */
#pragma once

#include "db/activity.h"
#include "server/reports/report_log.h"

struct activity;

struct activity *activity_open(const struct services *services, const struct report_log *log);
/* Call this after the store has stopped. `activity` may be NULL. */
void activity_close(struct activity *activity);

/* Writes the counts of an interval once it has ended. */
periodic_task activity_tick;

/* Any thread may call. */
void activity_count_refusal(struct activity *activity);

/* Sums the written counts of [from, to) in steps of `width`, and leaves out steps that have none.
 * For a worker. */
struct activity_rows activity_read(struct db *reader, struct arena *arena, int64_t from, int64_t to,
                                   int64_t width);
