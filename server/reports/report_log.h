/* The report log: every accepted report, and every peer's leaving, in the order in which they came.
 *
 * A row's key is its position: the number of bytes that were logged before it. So keeping the last
 * N bytes is deleting a range of keys. The census counts the log into the live totals, the history
 * reads it to recompute a sample, and moderation searches it. Two marks tell a start where to
 * begin.
 *
 * Only the store's thread uses the log. Other threads read its rows through db/reports.h, and may
 * read `counters`, which never changes once the log is open. */
#pragma once

#include "db/reports.h"
#include "server/reports/stored_report.h"
#include "server/services.h"

struct report_log {
    const struct services *services;
    struct names names;
    struct counter_ids counters;
    int64_t end;      /* the position of the next row, as of the last commit */
    int64_t accepted; /* how many reports this server has appended since its start */
    struct report_marks marks;
    int64_t unsampled_at; /* at the start: when the newest row came if it is in no sample, else 0 */
    bool retention_paused; /* set by the history while it recomputes samples from old rows */
};

struct problem report_log_open(const struct services *services, struct report_log **log);
void report_log_close(struct report_log *log);

/* Appends a row that has its peer, address and country, sets its position and time, and adds
 * CHANGE_REPORT. `report` is NULL for a leaving. `name_bytes` is the disk space of the names that
 * the report added, which counts towards census.keep_bytes. */
void report_log_append(struct report_log *log, struct transaction *transaction,
                       struct report_row *row, const struct stored_report *report,
                       int64_t name_bytes);

/* Unpacks CHANGE_REPORT. `report` is filled, from the arena, unless the row is a leaving. */
struct report_row report_log_unpack_change(struct report_log *log, const struct change *change,
                                           struct arena *arena, struct stored_report *report);

/* Unpacks a stored row's report, with its line. If it is damaged, fails the transaction and returns
 * false. */
bool report_log_unpack_row(struct report_log *log, struct transaction *transaction,
                           const struct report_row *row, struct arena *arena,
                           struct stored_report *report);

/* Writes the marks, and adds CHANGE_REPORT_MARKS. */
void report_log_set_marks(struct transaction *transaction, const struct report_marks *marks);

/* Deletes up to `max` of the oldest rows that are past census.keep_reports or census.keep_bytes,
 * but none from the position `needed_from` on. Returns whether more are left to delete. */
bool report_log_trim(const struct report_log *log, struct db *db, int64_t needed_from, int64_t wall,
                     int64_t max);

/* Deletes up to `max` released names that nothing refers to. Returns whether more may be left. */
bool report_log_forget_names(const struct report_log *log, struct db *db, int64_t max);

/* The rest is for workers, and reads in the worker's transaction. */

/* A member that is NULL selects all. */
struct report_filter {
    const int64_t *from; /* wall times; `to` is not included */
    const int64_t *to;
    const struct address_range *range;
    const uint64_t *peer;
};

bool report_filter_matches(const struct report_filter *filter, const struct report_row *row);

struct report_positions {
    int64_t from;
    int64_t to; /* not included */
};

/* Returns a stretch of the log that holds every kept row of the filter's period. */
struct report_positions report_log_positions(struct db *reader, const struct report_filter *filter);

/* `report` is NULL for a leaving. Its names have only their ids. Both last for the call, which must
 * not read the log itself. */
typedef void report_visitor(void *context, const struct report_row *row,
                            const struct stored_report *report);

/* Visits the rows of the stretch that match the filter, oldest first. It skips a damaged row. */
void report_log_read(const struct report_log *log, struct db *reader,
                     const struct report_filter *filter, struct report_positions positions,
                     report_visitor *visit, void *context);

/* Returns the id of a name: 0 for a NULL key, and -1, which no name has, for an unknown one. */
int64_t report_log_name_id(struct db *reader, enum name_kind kind, const char *key);

/* Returns the name with that id, in the arena. Its texts are empty if there is none. */
struct name report_log_name(struct db *reader, int64_t id, struct arena *arena);
