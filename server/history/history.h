/* The history: populations and registered peers over time.
 *
 * At the end of each census.interval, the store's thread takes a sample of the live totals and of
 * the registry (sample.h), and adds one point to every series at three resolutions (points.h). That
 * is one transaction, so no half-summed figure is ever only in memory. After a retraction, the
 * samples that it touched are recomputed from the report log, one at a time (recompute.c). Old
 * points are deleted in short steps (retention.c).
 *
 * This header is the writing side, which only the store's thread uses. Workers read the history
 * from the database, through timeline.h. */
#pragma once

#include "server/census/census.h"
#include "server/peers/peers.h"

struct history;

/* Closes after the store has stopped. */
struct problem history_open(const struct services *services, struct report_log *log,
                            struct census *census, struct peers *peers, struct history **history);
void history_close(struct history *history);

/* Called once, after census_load(). If the server stopped with reports that are in no sample, and
 * their period is over, this takes that sample. It has no count of peers, since who was registered
 * at that time is no longer known. */
void history_sample_before_stop(struct history *history);

/* Recomputes an outdated sample, takes a new one when it is due, and deletes old points. */
periodic_task history_tick;
