/* Finds rules for an admin. Any thread may call. Results point into the rule set. */
#pragma once

#include "server/rules/rule_set.h"

struct rule_list {
    const struct rule **items;
    size_t count;
};

/* Returns the rules that match, oldest first. `kind` and `text` may be NULL. An address or a range
 * as the text finds the rules on the ranges that overlap it. Any other text finds the rules whose
 * id, kind, scope, value or reason contain its words. */
struct rule_list rules_search(const struct rule_set *rule_set, const enum rule_kind *kind,
                              const char *text, struct arena *arena);

/* Returns the rule with that id, or NULL. */
const struct rule *rules_find_id(const struct rule_set *rule_set, int64_t id);
