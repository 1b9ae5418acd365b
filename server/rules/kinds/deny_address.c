/* Refuses a range's calls. The registry also takes its peers off the lists. */
#include "server/rules/rule_set.h"

static bool parse(struct rule *rule, struct arena *arena, struct span value)
{
    return rule_parse_target(rule, arena, SCOPE_ADDRESS, value);
}

static RULE_TEST(test)
{
    const struct rule *rule = rule_set_find(rule_set, RULE_DENY_ADDRESS, &attempt->target);
    return rule ? rule_refuse(rule, NULL, problem_of(PROBLEM_DENIED, "this address is denied"))
                : NO_PROBLEM;
}

const struct rule_behaviour deny_address_rule = {
    .expected = "an address, or a range such as 203.0.113.0/24 (that of the scope, if it has one)",
    .parse = parse,
    .invalid_scopes = 1U << SCOPE_SPECIES,
    .actions = ACTION_CALL | ACTION_REGISTER | ACTION_REPORT,
    .test = test,
    .wording = {.label = "Ban an address",
                .about = "Every request from there is refused, and its peers leave all contact "
                         "lists. Its past reports stay until you retract them.",
                .value_label = "Address or range",
                .value_hint = "203.0.113.0/24",
                .confirm = "Ban"},
};
