/* Rules in words, for the console and the audit log. Any thread may call. Results are in the arena,
 * or point into the rule set. */
#pragma once

#include "server/rules/rule_set.h"

/* Returns a short label for a kind, such as "Ban an address". */
const char *rule_kind_label(enum rule_kind kind);

/* Returns what the rule does, such as "Bans 203.0.113.9", with no full stop. */
const char *rule_describe(struct arena *arena, const struct rule *rule);

/* Returns ", until 2026-01-05 12:00 UTC", or "" for a rule that does not end by itself. */
const char *rule_describe_end(struct arena *arena, const struct rule *rule);

/* Returns the species that the rule names, as the admin spelled it, or NULL. */
const char *rule_species_shown(struct arena *arena, const struct rule *rule);

/* Whether the rule holds for every caller, since it names no peer, address or channel. */
bool rule_is_for_everyone(const struct rule *rule);
