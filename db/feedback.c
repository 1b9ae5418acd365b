#include "db/feedback.h"

#include "db/columns.h"

#define COLUMNS \
    "at, cause, version, platform, runtime, channel, contact, title, text, comment, minutes," \
    " creatures, peers"

static void add_to_shares(struct db *db, const struct feedback_entry *entry, int64_t bytes)
{
    DB_RUN(db,
           "INSERT INTO feedback_shares VALUES (?1, ?2, ?4), (?1, ?3, ?4)"
           " ON CONFLICT (kind, sender) DO UPDATE SET bytes = feedback_shares.bytes + ?4",
           db_integer(entry->kind), db_integer(entry->sender), db_integer(FEEDBACK_ALL_SENDERS),
           db_integer(bytes));
    if (bytes < 0)
        DB_RUN(db, "DELETE FROM feedback_shares WHERE kind = ? AND bytes <= 0",
               db_integer(entry->kind));
}

void db_feedback_add(struct db *db, const struct feedback_entry *entry,
                     const struct feedback_row *row)
{
    const int64_t position =
        entry->bytes +
        DB_RUN(db, "SELECT max(position) FROM feedback WHERE kind = ?", db_integer(entry->kind));
    DB_RUN(db,
           "INSERT INTO feedback (kind, sender, bytes, position, " COLUMNS ")"
           " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
           db_integer(entry->kind), db_integer(entry->sender), db_integer(entry->bytes),
           db_integer(position), db_integer(row->at), db_text(row->cause), db_text(row->version),
           db_text(row->platform), db_text(row->runtime), db_text(row->channel),
           db_text(row->contact), db_text(row->title), db_text(row->text), db_text(row->comment),
           db_integer(row->minutes), db_integer(row->creatures), db_integer(row->peers));
    add_to_shares(db, entry, entry->bytes);
}

void db_feedback_delete(struct db *db, const struct feedback_entry *entry)
{
    DB_RUN(db, "DELETE FROM feedback WHERE id = ?", db_integer(entry->id));
    add_to_shares(db, entry, -entry->bytes);
}

int64_t db_feedback_bytes(struct db *db, enum feedback_kind kind, int64_t sender)
{
    return DB_RUN(db, "SELECT bytes FROM feedback_shares WHERE kind = ? AND sender = ?",
                  db_integer(kind), db_integer(sender));
}

#define SELECT_ENTRY "SELECT id, kind, sender, bytes FROM feedback"

static struct feedback_entry first_entry(struct query *query)
{
    struct feedback_entry entry = {0};
    while (query_next(query))
        entry = (struct feedback_entry){query_integer(query, 0),
                                        (enum feedback_kind)query_integer(query, 1),
                                        query_integer(query, 2), query_integer(query, 3)};
    return entry;
}

struct feedback_entry db_feedback_oldest(struct db *db, enum feedback_kind kind, int64_t sender)
{
    if (sender == FEEDBACK_ALL_SENDERS)
        return first_entry(DB_QUERY(db, SELECT_ENTRY " WHERE kind = ? ORDER BY position LIMIT 1",
                                    db_integer(kind)));
    return first_entry(
        DB_QUERY(db, SELECT_ENTRY " WHERE kind = ? AND sender = ? ORDER BY position LIMIT 1",
                 db_integer(kind), db_integer(sender)));
}

int64_t db_feedback_largest_sender(struct db *db, enum feedback_kind kind)
{
    return DB_RUN(db,
                  "SELECT sender FROM feedback_shares WHERE kind = ? AND sender <> ?"
                  " ORDER BY bytes DESC, sender DESC LIMIT 1",
                  db_integer(kind), db_integer(FEEDBACK_ALL_SENDERS));
}

int64_t db_feedback_drop_before(struct db *db, int64_t wall, int64_t max)
{
    int64_t count = 0;
    for (; count < max; count++) {
        const struct feedback_entry entry = first_entry(
            DB_QUERY(db, SELECT_ENTRY " WHERE at < ? ORDER BY at LIMIT 1", db_integer(wall)));
        if (!entry.id)
            break;
        db_feedback_delete(db, &entry);
    }
    return count;
}

struct feedback_rows db_feedback_list(struct db *db, struct arena *arena, enum feedback_kind kind,
                                      struct crash_filter only, int64_t skip, int64_t max)
{
    struct query *query =
        DB_QUERY(db,
                 "SELECT id, " COLUMNS " FROM feedback WHERE kind = ?1"
                 " AND (?2 IS NULL OR cause = ?2) AND (?5 IS NULL OR version = ?5)"
                 " ORDER BY position DESC LIMIT ?3 OFFSET ?4",
                 db_integer(kind), db_text(only.cause), db_integer(max), db_integer(skip),
                 db_text(only.version));
    struct feedback_rows rows = {0};
    while (query_next(query))
        *ARENA_PUSH(arena, rows) = (struct feedback_row){
            .id = query_integer(query, 0),
            .at = query_integer(query, 1),
            .cause = column_copy(query, 2, arena),
            .version = column_copy(query, 3, arena),
            .platform = column_copy(query, 4, arena),
            .runtime = column_copy(query, 5, arena),
            .channel = column_copy(query, 6, arena),
            .contact = column_copy(query, 7, arena),
            .title = column_copy(query, 8, arena),
            .text = column_copy(query, 9, arena),
            .comment = column_copy(query, 10, arena),
            .minutes = query_integer(query, 11),
            .creatures = query_integer(query, 12),
            .peers = query_integer(query, 13),
        };
    return rows;
}

struct crash_groups db_feedback_crash_groups(struct db *db, struct arena *arena, int64_t skip,
                                             int64_t max)
{
    struct query *query =
        DB_QUERY(db,
                 "SELECT cause, title, version, count, versions, first_at, at FROM ("
                 " SELECT max(id) AS latest, count(*) AS count, min(at) AS first_at,"
                 "  count(DISTINCT version) AS versions FROM feedback WHERE cause IS NOT NULL"
                 " GROUP BY cause ORDER BY count DESC, latest DESC LIMIT ? OFFSET ?"
                 ") AS causes JOIN feedback ON id = latest ORDER BY count DESC, latest DESC",
                 db_integer(max), db_integer(skip));
    struct crash_groups groups = {0};
    while (query_next(query))
        *ARENA_PUSH(arena, groups) =
            (struct crash_group){column_copy(query, 0, arena), column_copy(query, 1, arena),
                                 column_copy(query, 2, arena), query_integer(query, 3),
                                 query_integer(query, 4),      query_integer(query, 5),
                                 query_integer(query, 6)};
    return groups;
}
