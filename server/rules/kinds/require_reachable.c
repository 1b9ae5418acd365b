/* The registry lists a peer only once the prober has connected to it. */
#include "server/rules/rule.h"

const struct rule_behaviour require_reachable_rule = {
    SWITCH_VALUE,
    .invalid_scopes = 1U << SCOPE_SPECIES,
    .wording = {.label = "Require an open port",
                .about = "A peer is listed only once the server has connected to its port.",
                .value_label = "Required",
                .value_hint = "true, or false for an exception",
                .confirm = "Add the rule"},
};
