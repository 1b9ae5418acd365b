/* The queries of `muster check`. */
#pragma once

#include "db/series.h"

/* Visits the key of every block of history. */
void db_check_blocks(struct db *db, void (*visit)(void *context, const struct block_key *key),
                     void *context);

/* Returns whether a name has that id. */
bool db_check_name(struct db *db, int64_t id);
