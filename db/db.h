/* A connection to the data folder's database, as the layers above see it. One thread at a time.
 *
 * Failures stick: after one, every query does nothing and finds nothing, until db_commit() rolls
 * back and reports it. So a transaction reads as its steps, with one check at the end. */
#pragma once

#include "base/crypto/secret.h"
#include "base/problem.h"

/* Ends each message about damage. */
#define DB_ADVICE ": run \"muster check\""

struct db;

/* Opens the one connection that may write, making and migrating the file as needed. */
struct problem db_open_writer(const char *path, struct db **db);
struct problem db_open_reader(const char *path, struct db **db);
/* A reader of a file that nobody writes meanwhile. It makes no files beside it. */
struct problem db_open_immutable(const char *path, struct db **db);
/* A writer of a copy that is thrown away on any failure: nothing is migrated, logged or synced. */
struct problem db_open_scratch(const char *path, struct db **db);
void db_close(struct db *db);

/* A reader sees one unchanging state until it commits. */
void db_begin(struct db *db);
/* On the writer, no problem means that the changes survive a power cut. */
struct problem db_commit(struct db *db);

/* Lets a reader's open transaction see the latest commit. Returns false if it has failed. */
bool db_refresh(struct db *db);

/* Whether the open or the last transaction changed a row. */
bool db_changed(const struct db *db);
/* Fails the transaction over a stored value that cannot be read. */
void db_fail_damaged(struct db *db, const char *what);
/* Returns the failure and clears it, so that `muster check` can go on to the next fault. */
struct problem db_take_failure(struct db *db);

/* Copies a consistent state, without free pages, to an empty file. Call it outside a transaction.
 */
struct problem db_copy(struct db *db, const char *path);

/* Returns the data folder's secret. If there is none yet, stores and returns `fresh`. */
struct secret db_secret(struct db *db, const struct secret *fresh);

/* Tests whether the disk takes writes: inserts and deletes about as much as a batch of reports. */
void db_probe(struct db *db);
