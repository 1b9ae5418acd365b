/* The log of changes: one entry for each transaction that wrote, in the order of their commits. */
#pragma once

#include "base/text/span.h"
#include "db/db.h"

struct log_entry {
    int64_t position;
    int64_t id; /* random */
    int64_t at; /* the wall time of its transaction */
    struct span changes;
    int64_t age; /* when it is read: the milliseconds since it was written, by the database */
};

struct log_entries {
    struct log_entry *items;
    size_t count;
};

/* Returns the newest entry, without its changes. */
struct log_entry db_change_log_newest(struct db *db);

/* Returns up to `max` entries from that position on, in the arena. That of the position itself
 * comes without its changes. */
struct log_entries db_change_log_read(struct db *db, struct arena *arena, int64_t position,
                                      int64_t max);

/* These two need the write lock. The second appends an entry without changes, whatever the newest
 * one is. */
void db_change_log_append(struct db *db, const struct log_entry *entry);
void db_change_log_append_marker(struct db *db, int64_t id);

/* Returns the id of the entry at that position, or 0. */
int64_t db_change_log_id_at(struct db *db, int64_t position);

/* Deletes the entries of more than `seconds` ago, but for the last of them. */
void db_change_log_trim(struct db *db, int64_t seconds);

/* Returns the size of the whole database on its disk. */
int64_t db_shared_bytes(struct db *db);
