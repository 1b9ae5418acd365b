/* Copies between an SQLite file of the newest format and a shared database, in a transaction that
 * stays open, so that the caller can copy the stored files in it too. The caller then commits and
 * closes `shared`, which is NULL after a problem. `file` has no transaction, and the arena must
 * outlive both connections. */
#pragma once

#include "db/db.h"

/* Copies one state of the database over the tables of `file`. */
struct problem db_export(struct arena *arena, const char *location, struct db *file,
                         struct db **shared);

/* Refuses a database that is not empty. */
struct problem db_check_empty(const char *location);
/* Refuses one that has no tables of this program's format. */
struct problem db_check_filled(const char *location);

/* Makes the tables in an empty database, and fills them from `file`. */
struct problem db_import(struct arena *arena, const char *location, struct db *file,
                         struct db **shared);
