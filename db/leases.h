/* The batches in which the peer registry is written behind. */
#pragma once

#include "db/db.h"

void db_leases_add(struct db *db, int64_t written_at, int64_t lease, struct span changes);
void db_leases_drop_before(struct db *db, int64_t written_at);

/* Oldest first. */
void db_leases_each(struct db *db, void (*visit)(void *context, int64_t lease, struct span changes),
                    void *context);
