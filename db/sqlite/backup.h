/* The table that turns a copy of the database into a backup: the folder's other files, in pieces.
 */
#pragma once

#include "base/text/span.h"
#include "db/sqlite/sqlite.h"

/* Add and drop that table. Both run on a scratch copy, inside a transaction. */
void db_backup_wrap(struct db *db);
void db_backup_unwrap(struct db *db);

/* A file's pieces are added in order, and it has at least one. */
void db_backup_add(struct db *db, const char *path, struct span piece);

/* Visits the pieces in the order in which they were added, until `take` returns a problem. */
struct problem db_backup_each(struct db *db,
                              struct problem (*take)(void *context, const char *path,
                                                     struct span piece),
                              void *context);
