/* What some rules need to know about a report, and which is looked up only while there is such a
 * rule. For the store's thread, inside a transaction. */
#pragma once

#include "db/db.h"
#include "server/reports/counters.h"
#include "server/rules/attempt.h"

/* Gives the attempt the report's channel and species that are new to the server, for deny_words. */
void evidence_add_names(struct attempt *attempt, const struct settings *settings, struct db *db,
                        struct arena *arena);

/* Gives the attempt the populations of the peer's last report, for max_growth. Does nothing if the
 * report at `position` has been deleted. */
void evidence_add_last_report(struct attempt *attempt, const struct counter_ids *counters,
                              int64_t position, struct db *db, struct arena *arena);
