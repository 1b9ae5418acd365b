/* Feedback: the crash, bug and usage reports that players send, and that only admins read.
 *
 * Reports are limited in size, rate and age, and no address is stored with them. When their room is
 * full, a sender that is over its share loses its own reports first. They are tested and written on
 * the store's thread, so there is no lock. Any thread may call these functions. */
#pragma once

#include "base/completion.h"
#include "base/types/caller.h"
#include "db/crashes.h"
#include "db/feedback.h"
#include "server/services.h"

struct feedback;

struct feedback *feedback_open(const struct services *services);
/* After the store has stopped. */
void feedback_close(struct feedback *feedback);

/* Cuts texts that are too long, and gives a crash its title and cause from the log in its `text`.
 * Completes once it is on disk, and may use the arena until then. */
void feedback_submit(struct feedback *feedback, enum feedback_kind kind,
                     const struct feedback_row *row, const struct caller *caller,
                     struct arena *arena, struct completion *completion);

/* Deletes the reports that are older than feedback.keep. */
periodic_task feedback_tick;

/* Returns reports of one kind, newest first. */
struct feedback_rows feedback_list(struct db *reader, struct arena *arena, enum feedback_kind kind,
                                   struct crash_filter only, int64_t skip, int64_t max);

/* Returns the crashes grouped by cause, the most frequent first. */
struct crash_groups feedback_crash_groups(struct db *reader, struct arena *arena, int64_t skip,
                                          int64_t max);

/* Counts the crashes of [from, to) in steps of `width`, and leaves out steps that have none. */
struct crash_counts feedback_crashes_by_time(struct db *reader, struct arena *arena, int64_t from,
                                             int64_t to, int64_t width);

/* Counts the kept crashes of each version, the most first, with the time of the latest. A version
 * is any text that a game sent, so 1.1 and 1.1.0 are counted apart. */
struct crash_counts feedback_crashes_by_version(struct db *reader, struct arena *arena);
