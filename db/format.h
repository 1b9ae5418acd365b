/* The database's format. An engine's migrations run in the order of their numbers, and the last
 * number, which is the same for both engines, is the format's version. A released migration never
 * changes. */
#pragma once

#include "db/db.h"

#define DB_SQLITE_MIGRATIONS "db/migrations/"
#define DB_POSTGRES_MIGRATIONS "db/postgres/migrations/"

int64_t db_newest_format(void);

/* Refuses a format that a newer Muster wrote. */
struct problem db_check_format(int64_t version);

/* Runs the migrations of one of those folders that follow the format `version`. */
void db_run_migrations(struct db *db, const char *folder, int64_t version);
