/* Limits the registered peers, and likewise the reporting ones, at one IPv4 address or IPv6 /64. */

#include "server/rules/rule_set.h"

#include <inttypes.h>

static RULE_TEST(test)
{
    if (attempt->peers_on_network < 0)
        return NO_PROBLEM;
    const struct rule *rule = rule_set_find(rule_set, RULE_MAX_PEERS, &attempt->target);
    const int64_t limit = rule ? rule->limit : settings->peers.max_per_address;
    if (!limit || attempt->peers_on_network < limit)
        return NO_PROBLEM;
    const bool reports = attempt->action == ACTION_REPORT;
    const struct problem refusal = rule_refuse(
        rule, "peers.max_per_address",
        problem_for(
            reports ? settings->census.interval : settings_renew_interval(settings),
            PROBLEM_TOO_MANY_PEERS, "this address has reached the limit of %" PRId64 " %s", limit,
            reports ? "reporting peers, which includes those that left within census.min_gap"
                    : "registered peers"));
    return problem_at_limit("peers.max_per_address", refusal);
}

const struct rule_behaviour max_peers_rule = {
    LIMIT_VALUE,
    .invalid_scopes = 1U << SCOPE_SPECIES,
    .actions = ACTION_REGISTER | ACTION_REPORT,
    .has_setting = true,
    .test = test,
    .wording = {.label = "Limit the peers at an address",
                .about = "Further peers at one address are refused. For a range that many players "
                         "share, a higher limit raises its other limits too.",
                .value_label = "Most peers at one address",
                .value_hint = "0 for no limit",
                .confirm = "Set the limit"},
};
