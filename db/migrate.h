/* Brings a database to this program's format. The files of db/migrations/ run in the order of
 * their numbers, and the last number is the format's version. A released one never changes. */
#pragma once

#include "db/db.h"

/* All or nothing. Refuses, untouched, another program's file and a newer Muster's. */
struct problem db_migrate(struct db *db);
