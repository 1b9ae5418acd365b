/* The names that reports and series refer to by number. */
#pragma once

#include "base/types/name.h"
#include "db/db.h"

/* Stored: never renumber. */
enum name_kind {
    NAME_SPECIES,
    NAME_CHANNEL,
    NAME_VERSION,
    NAME_LINE,
    NAME_COUNTER,
};

struct name_row {
    int64_t id; /* 0 where there is no such name */
    enum name_kind kind;
    struct name name; /* lasts until the next query */
    int64_t first_at; /* when it was added, or 0 if that was not recorded */
};

struct name_row db_names_find(struct db *db, enum name_kind kind, const char *key);
struct name_row db_names_get(struct db *db, int64_t id);

/* Marks a name as held in memory, which keeps it from being forgotten. The first adds it if it is
 * new, and otherwise gives the spelling that was stored. */
struct name_row db_names_hold(struct db *db, enum name_kind kind, const struct name *name,
                              int64_t wall);
struct name_row db_names_hold_id(struct db *db, int64_t id);
void db_names_each_held(struct db *db, void (*visit)(void *context, const struct name_row *row),
                        void *context);

/* Notes that no report from `position` on uses the name, unless it is held again. */
void db_names_release(struct db *db, int64_t id, int64_t position);

/* Looks at up to `max` released names that no report from `oldest_kept` on uses, and deletes
 * those that no series uses either. Returns how many it looked at. */
int64_t db_names_forget(struct db *db, int64_t oldest_kept, int64_t max);

/* Makes db_names_forget() look again at the names of a series that is about to be deleted. */
void db_names_reconsider(struct db *db, int64_t series);
