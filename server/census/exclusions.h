/* The rules that keep part of an accepted report out of the totals: deny_species and quarantine.
 * The stored report stays whole, so it counts again once such a rule has ended. */
#pragma once

#include "db/reports.h"
#include "server/census/census.h"
#include "server/census/totals.h"
#include "server/rules/rule_set.h"

/* Returns a hash that differs between two rule sets that would leave out different reports. */
uint64_t exclusions_fingerprint(const struct rule_set *rule_set);

/* Returns the rule that leaves out the target's species, or NULL. */
const struct rule *exclusions_find_rule(const struct rule_set *rule_set,
                                        const struct rule_target *target);

/* Removes from `stored` the species that the rules leave out, and adds the rest with totals_add().
 */
struct contribution *exclusions_count(const struct rule_set *rule_set, const struct report_row *row,
                                      struct stored_report *stored, struct totals *totals,
                                      bool with_counters);

/* For a report that the rules have accepted: lists its blacklisted species in the receipt, and
 * raises the count of each rule that leaves some of it out. */
void exclusions_report_back(const struct rule_set *rule_set, const struct attempt *attempt,
                            struct arena *arena, struct receipt *receipt);
