/* The rules that keep part of an accepted report out of the totals: deny_species and quarantine.
 * The stored report stays whole, so it counts again once such a rule has ended. */
#pragma once

#include "db/reports.h"
#include "server/census/census.h"
#include "server/census/totals.h"
#include "server/rules/rule_set.h"

/* Differs between two editions that would leave out different things. */
uint64_t exclusions_fingerprint(const struct rule_set *rule_set);

/* Takes out of the world what the rules leave out, and adds the rest like totals_add(). */
struct contribution *exclusions_count(const struct rule_set *rule_set, const struct report_row *row,
                                      struct stored_report *stored, struct totals *totals,
                                      bool with_counters);

/* For a report that has passed the chain: names its blacklisted species in the receipt, and counts
 * the refusals. */
void exclusions_announce(const struct rule_set *rule_set, const struct attempt *attempt,
                         struct arena *arena, struct receipt *receipt);
