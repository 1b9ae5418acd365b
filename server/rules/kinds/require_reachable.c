/* The registry lists a peer only once the prober has connected to it. */
#include "server/rules/rule.h"

const struct rule_behaviour require_reachable_rule = {SWITCH_VALUE,
                                                      .invalid_scopes = 1U << SCOPE_SPECIES};
