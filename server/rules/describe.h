/* Rules in words, for the console and the audit log, and finding rules by those words. Any thread
 * may call. Results are in the arena, or point into the rule set. */
#pragma once

#include "server/rules/rule_set.h"

/* Returns a short label for a kind, such as "Ban an address". */
const char *rule_kind_label(enum rule_kind kind);

/* Returns what the rule does, such as "Bans 203.0.113.9", with no full stop. */
const char *rule_describe(struct arena *arena, const struct rule *rule);

/* Returns the species that the rule names, as the admin spelled it, or NULL. */
const char *rule_species_shown(struct arena *arena, const struct rule *rule);

/* Whether the rule holds for every caller, since it names no peer, address or channel. */
bool rule_is_for_everyone(const struct rule *rule);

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
