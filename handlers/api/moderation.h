/* What the operations on rules and cheats share with each other and with the console. */
#pragma once

#include "handlers/api/common.h"
#include "server/moderation/report_search.h"
#include "server/moderation/retraction.h"

extern const struct type type_address_range; /* struct address_range */
extern const struct type type_rule_kind;     /* int64_t, an enum rule_kind */

struct kept_report_query {
    struct report_search search;
    struct paging paging;
};
extern const struct type kept_report_query_type;

/* Returns the rules in force, and holds them until the request ends. */
const struct rule_set *call_rules(struct call *call);

/* Returns whose reports a retraction removes, such as "peer 38011a2f8e6b6d3d at 203.0.113.9". */
const char *retraction_describe_sender(struct arena *arena, const struct retraction *retraction,
                                       const struct retracted *retracted);
