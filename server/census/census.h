/* The census: takes peers' population reports, and adds them up to the live totals.
 *
 * Each peer's latest report counts until it is replaced, goes stale, or its peer leaves. A report
 * is validated on the caller's thread. The store's thread then tests it against the rules and
 * appends it to the report log. After the commit, the totals change by its difference from the
 * peer's last report. The totals are never stored: a start counts them from the log, and so does a
 * change of the blacklist, a quarantine or a retraction.
 *
 * Any thread may call these functions, unless their comment says otherwise. */
#pragma once

#include "base/completion.h"
#include "base/table.h"
#include "server/reports/report_log.h"
#include "server/rules/rules.h"
#include "server/types/report.h"
#include "server/types/slice.h"

struct census;

/* The answer to an accepted report. */
struct receipt {
    bool accepted;
    bool duplicate;                     /* it repeats the peer's last report, and changed nothing */
    int64_t next_in;                    /* seconds until the next report is due */
    ARRAY_OF(const char *) ignored;     /* counters that are not in census.counters */
    ARRAY_OF(const char *) blacklisted; /* species that are left out of the totals */
    ARRAY_OF(const char *) denied_as;   /* each of those, as its rule spells it */
};

/* The totals are empty until census_load(). Closes after the store has stopped. */
struct census *census_open(const struct services *services, struct rules *rules,
                           struct report_log *log);
void census_close(struct census *census);

/* Finishes the completion once the report is on disk and in the totals, or is refused. Until then,
 * another thread may use every argument. */
void census_report(struct census *census, const struct report *report, const struct caller *caller,
                   struct arena *arena, struct receipt *receipt, struct completion *completion);

/* Takes the peer's report out of the totals. It completes like a report, also for an unknown id. */
void census_leave(struct census *census, const struct uuid *peer, const struct caller *caller,
                  struct arena *arena, struct completion *completion);

/* Returns how many peers' reports count. The figures of species are read through feed.h. */
int64_t census_reporters(struct census *census);

/* The rest is only for the store's thread. */

/* Counts the totals from the report log, before the store starts. */
struct problem census_load(struct census *census);

/* Counts the totals again in short steps, if a rule or a retraction has changed which reports
 * count. */
periodic_task census_recount_tick;

/* Whether the totals are about to be replaced by a recount. A sample must wait for that: its
 * figures would be outdated, and it would release names that the recount uses. */
bool census_is_recounting(const struct census *census);

/* Keeps stale reports in the totals, for a sample that is late. */
void census_pause_expiry(struct census *census, bool paused);

/* Expires stale reports, moves silent peers to disk, and trims the report log. */
periodic_task census_tick;

/* Takes the reports that are stale at that steady time out of the totals. */
void census_expire(struct census *census, int64_t steady);

const struct totals *census_totals(const struct census *census);

/* Returns about how many peers report, by which to size a table. */
size_t census_peers_in_memory(const struct census *census);

/* Returns the position of the oldest report that counts, or the end of the log if none does. */
int64_t census_oldest_counted(const struct census *census);
