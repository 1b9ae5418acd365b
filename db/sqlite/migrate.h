/* Brings an SQLite file to this program's format. */
#pragma once

#include "db/format.h"
#include "db/sqlite/sqlite.h"

/* SQLite's application id. */
enum db_kind {
    DB_LIVE = 0x4d555354,   /* "MUST" */
    DB_BACKUP = 0x4d555342, /* "MUSB" */
};

/* Reads the format's version, which is 0 for an empty file. Fails for another program's file, and
 * for one that a newer Muster wrote. Call it outside a transaction. */
struct problem db_format(struct db *db, enum db_kind kind, int64_t *version);
void db_set_kind(struct db *db, enum db_kind kind);

/* Runs the missing migrations in one transaction. A file of the older format N is first copied to
 * PATH.format-N. Changes nothing if db_format() fails. */
struct problem db_migrate(struct db *db, const char *path);
