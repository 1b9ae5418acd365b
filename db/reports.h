/* The report log's rows, its marks, and the last reports of peers that have fallen silent. */
#pragma once

#include "base/types/address.h"
#include "db/db.h"

struct report_row {
    int64_t position;
    int64_t at;
    uint64_t peer;
    struct address address;
    uint16_t country;
    struct span body; /* NULL data for a leaving */
};

void db_reports_add(struct db *db, const struct report_row *row);

/* Visits the rows in order from `position` on, until `visit` returns false. */
void db_reports_each(struct db *db, int64_t position,
                     bool (*visit)(void *context, const struct report_row *row), void *context);

/* These read the first row from `position` on, and the last row of all. They return false if there
 * is none. The row's body lasts until the next row is read. */
bool db_reports_first(struct db *db, int64_t position, struct report_row *row);
bool db_reports_newest(struct db *db, struct report_row *row);

/* Deletes the rows before `position`. `newest_at` is the time of the last of them. */
void db_reports_drop_before(struct db *db, int64_t position, int64_t newest_at);

void db_reports_delete(struct db *db, int64_t position);

struct report_marks {
    int64_t replay_from;    /* the position from which a start reads the log */
    int64_t unsampled_from; /* the position of the first row that is in no sample yet */
};

struct report_marks db_reports_marks(struct db *db);
void db_reports_set_marks(struct db *db, const struct report_marks *marks);

/* What is remembered of a peer's last report. */
struct last_report {
    int64_t at;
    int64_t tick;
    uint64_t digest;
    int64_t position;
};

bool db_reporters_find(struct db *db, uint64_t peer, struct last_report *last);
void db_reporters_save(struct db *db, uint64_t peer, const struct last_report *last);
/* Deletes up to `max` peers whose last report came before that time. Returns how many. */
int64_t db_reporters_forget(struct db *db, int64_t before, int64_t max);
