/* Limits how many more creatures of a species a report has than the peer's last. */
#include "server/rules/rule_set.h"

#include <inttypes.h>
#include <stdio.h>

static RULE_TEST(test)
{
    struct rule_target target = attempt->target;
    for (size_t i = 0; attempt->last_populations && i < attempt->report->species.count; i++) {
        const struct reported_species *species = &attempt->report->species.items[i];
        target.species = species->name.key;
        const struct rule *rule = rule_set_find(rule_set, RULE_MAX_GROWTH, &target);
        const int64_t rise = species->population - attempt->last_populations[i];
        if (!rule || !rule->limit || rise <= rule->limit)
            continue;
        char field[sizeof NO_PROBLEM.field];
        snprintf(field, sizeof field, "species[%zu].population", i);
        return rule_refuse(rule, NULL,
                           problem_in(field, PROBLEM_RULE_FAILED,
                                      "\"%s\" has grown by %" PRId64
                                      " since the last report, above the limit of %" PRId64,
                                      species->name.shown, rise, rule->limit));
    }
    return NO_PROBLEM;
}

const struct rule_behaviour max_growth_rule = {
    LIMIT_VALUE,
    .actions = ACTION_REPORT,
    .test = test,
    .wording =
        {.label = "Limit growth",
         .about = "A report in which a species has grown by more since the peer's last is refused.",
         .value_label = "Most new creatures of a species",
         .value_hint = "0 for no limit",
         .confirm = "Set the limit"},
};
