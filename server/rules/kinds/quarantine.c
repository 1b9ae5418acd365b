/* Reports are taken and kept, and the census leaves them out of the totals. The peer is not told.
 */
#include "server/rules/rule.h"

static bool parse(struct rule *rule, struct arena *arena, struct span value)
{
    if (rule_parse_switch(rule, arena, value))
        return true;
    rule->on = true;
    struct address_range range;
    return rule_parse_target(
        rule, arena, address_parse_range(value, &range) ? SCOPE_ADDRESS : SCOPE_PEER, value);
}

const struct rule_behaviour quarantine_rule = {
    .expected = "an address, a range or a handle, or left out where the scope says whom it is for, "
                "or false for an exception",
    .parse = parse,
    .wording =
        {.label = "Quarantine reports",
         .about =
             "Reports are accepted and kept, but left out of the totals. The peer is not told.",
         .value_label = "Address, range or peer",
         .value_hint = "203.0.113.9",
         .confirm = "Quarantine"},
};
