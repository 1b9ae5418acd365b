/* Whom a rule would hit, for an admin to see before adding or ending it. For a worker. */
#pragma once

#include "server/peers/peers.h"
#include "server/reports/report_log.h"

struct rule_reach {
    int64_t registered; /* the registered peers that the rule covers */
    int64_t all_registered;
    /* The peers whose latest fresh report it covers. A rule that names a species covers the reports
     * that have it. */
    int64_t reporting;
    int64_t all_reporting;
    int64_t creatures;  /* in those reports: of that species, or of all */
    int64_t over_limit; /* for max_population: the peers whose latest report it would refuse */
};

struct rule_reach moderation_reach(struct peers *peers, const struct report_log *log,
                                   struct db *reader, const struct rule *rule, struct instant now,
                                   struct arena *arena);
