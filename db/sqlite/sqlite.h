/* SQLite: the database of a data folder, and the format of every backup. */
#pragma once

#include "db/db.h"

/* See db_open_writer() and db_open_reader(). */
struct problem sqlite_open_writer(const char *path, struct db **db);
struct problem sqlite_open_reader(const char *path, struct db **db);

/* A reader of a file that nobody writes meanwhile. It makes no files beside it. */
struct problem db_open_immutable(const char *path, struct db **db);
/* Whether another process keeps all readers out, as a writer that opened on a full disk does. The
 * caller's process must have no connection to the file. */
bool db_is_locked(const char *path);
/* Moves all that is committed into the file itself, and keeps the file as it is until `pin` is
 * closed, so that another process can use db_open_immutable(). Later commits stay in the
 * write-ahead log meanwhile. Call it in the writer's process, while no commit can happen.
 * PROBLEM_TOO_SOON means that a reader still needs the file as it was. */
struct problem db_pin(const char *path, struct db **pin);
/* A writer of a copy that is thrown away on any failure: nothing is migrated, logged or synced. */
struct problem db_open_scratch(const char *path, struct db **db);

/* Copies a consistent state, without free pages, to an empty file. Call it outside a transaction.
 */
struct problem db_copy(struct db *db, const char *path);

/* SQLite's own checks of pages, indexes, constraints and foreign keys. */
void db_check_structure(struct db *db, void (*fault)(void *context, const char *text),
                        void *context);
