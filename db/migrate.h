/* Brings a database to this program's format. The files of db/migrations/ run in the order of
 * their numbers, and the last number is the format's version. A released one never changes. */
#pragma once

#include "db/db.h"

/* SQLite's application id. */
enum db_kind {
    DB_LIVE = 0x4d555354,   /* "MUST" */
    DB_BACKUP = 0x4d555342, /* "MUSB" */
};

int64_t db_newest_format(void);

/* Outside a transaction. Gives 0 for an empty file. Refuses another program's file and a newer
 * Muster's. */
struct problem db_format(struct db *db, enum db_kind kind, int64_t *version);
void db_set_kind(struct db *db, enum db_kind kind);

/* All or nothing, and nothing where db_format() refuses. A file of the older format N is first
 * copied to PATH.format-N. */
struct problem db_migrate(struct db *db, const char *path);
