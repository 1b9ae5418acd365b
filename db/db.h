/* A connection to the database, as the layers above see it. One thread at a time.
 *
 * A database is named by its location: the path of an SQLite file, or the URL of a PostgreSQL
 * database, which several servers may share. The queries in this folder run on both.
 *
 * Failures stick: after one, every query does nothing and finds nothing, until db_commit() rolls
 * back and reports it. So a transaction reads as its steps, with one check at the end. */
#pragma once

#include "base/arena.h"
#include "base/crypto/secret.h"
#include "base/problem.h"

/* Ends each message about damage. */
#define DB_ADVICE ": run \"muster check\""

struct db;

/* Whether other servers may use the database at that location too. Only such a database has the
 * tables of db/shared/. */
bool db_is_shared(const char *location);

/* Returns PROBLEM_INVALID_FIELD unless the text is the location of a shared database. The message
 * never quotes the text, which may hold a password. */
struct problem db_check_shared(const char *location);

/* Returns a location as it may be shown, which is without its password. */
const char *db_describe(struct arena *arena, const char *location);

/* Opens a connection that may write, making and migrating the tables as needed. */
struct problem db_open_writer(const char *location, struct db **db);
/* A connection to a shared database is made at its first query, and again after it has broken. */
struct problem db_open_reader(const char *location, struct db **db);
void db_close(struct db *db);

/* A reader sees one unchanging state until it commits. A writer waits until no other writer has a
 * transaction, and sees all that was committed before. */
void db_begin(struct db *db);
/* Starts a reader's transaction, also on a writer's connection. */
void db_begin_reading(struct db *db);
/* On a writer, no problem means that the changes survive a power cut. PROBLEM_OUTCOME_UNKNOWN means
 * that the connection broke before the answer. After any other problem, nothing was stored. */
struct problem db_commit(struct db *db);

/* Lets a reader's open transaction see the latest commit. Returns false if it has failed. */
bool db_refresh(struct db *db);

/* Whether the open or the last transaction changed a row. */
bool db_changed(struct db *db);
/* Fails the transaction, unless it has failed already. */
void db_fail(struct db *db, struct problem failure);
/* Fails the transaction over a stored value that cannot be read. */
void db_fail_damaged(struct db *db, const char *what);
/* Returns the failure so far. */
struct problem db_failure(struct db *db);
/* Also clears it, so that `muster check` can go on to the next fault. */
struct problem db_take_failure(struct db *db);

/* Returns the database's secret. If there is none yet, stores and returns `fresh`. */
struct secret db_secret(struct db *db, const struct secret *fresh);

/* Tests whether the disk takes writes: inserts and deletes about as much as a batch of reports. */
void db_probe(struct db *db);
