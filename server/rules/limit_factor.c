#include "server/rules/limit_factor.h"

enum {
    USUAL_PEERS = 32, /* stands in for peers.max_per_address where that is off */
};

int64_t limit_factor_of_rule(const struct rule *rule, const struct settings *settings)
{
    if (!rule || !(rule->scopes & 1U << SCOPE_ADDRESS))
        return 1;
    if (!rule->limit)
        return MAX_LIMIT_FACTOR;
    const int64_t usual =
        settings->peers.max_per_address ? settings->peers.max_per_address : USUAL_PEERS;
    return MIN((rule->limit - 1) / usual + 1, MAX_LIMIT_FACTOR);
}

int64_t limit_factor(struct rules *rules, const struct settings *settings,
                     const struct address *address)
{
    const struct rule_set *rule_set = rules_hold(rules);
    const int64_t factor = limit_factor_of_rule(
        rule_set_find(rule_set, RULE_MAX_PEERS, &(struct rule_target){.address = address}),
        settings);
    snapshot_release(rule_set);
    return factor;
}
