/* PostgreSQL: a database that several servers share. */
#pragma once

#include "db/db.h"

/* url.c. These are db_is_shared(), db_check_shared() and db_describe(). */
bool postgres_is_url(const char *location);
struct problem postgres_check_url(const char *url);
const char *postgres_describe_url(struct arena *arena, const char *url);

/* Returns a reader, which connects at its first query. */
struct db *postgres_open(const char *url);

/* See db_open_writer(). A change of format is refused while an older writer is connected. */
struct problem postgres_open_writer(const char *url, struct db **db);

/* Starts a transaction on a reader that may write to tables which the write lock does not guard. */
void postgres_begin_unlocked(struct db *db);
