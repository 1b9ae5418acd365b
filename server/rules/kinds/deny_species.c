/* Blacklists a species. Nobody may introduce it. A report that holds it is taken, and the census
 * and the catalogue leave it out. */
#include "server/rules/rule_set.h"

static bool parse(struct rule *rule, struct arena *arena, struct span value)
{
    return rule_parse_target(rule, arena, SCOPE_SPECIES, value);
}

static RULE_TEST(test)
{
    const struct rule *rule = rule_set_find(rule_set, RULE_DENY_SPECIES, &attempt->target);
    return rule
               ? rule_refuse(rule, NULL,
                             problem_in("name", PROBLEM_RULE_FAILED, "this species is blacklisted"))
               : NO_PROBLEM;
}

const struct rule_behaviour deny_species_rule = {
    .expected = "the name of a species (that of the scope, if it has one)",
    .parse = parse,
    .actions = ACTION_CREATE,
    .test = test,
    .wording = {.label = "Blacklist a species",
                .about = "The species leaves the totals, the catalogue and the portal. Earlier "
                         "samples keep it.",
                .value_label = "Species",
                .confirm = "Blacklist"},
};
