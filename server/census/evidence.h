/* What some rules need to know about a report, and which is looked up only while there is such a
 * rule. For the store's thread, inside a transaction. */
#pragma once

#include "db/db.h"
#include "server/reports/counters.h"
#include "server/rules/attempt.h"

/* The report's channel and species, where the census does not know them yet. */
void evidence_add_names(struct attempt *attempt, const struct settings *settings, struct db *db,
                        struct arena *arena);

/* The populations in the peer's last report, if that is still at its position. */
void evidence_add_last_report(struct attempt *attempt, const struct counter_ids *counters,
                              int64_t position, struct db *db, struct arena *arena);
