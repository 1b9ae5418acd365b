/* Limits one species in one report. Its counters may reach 100 times the higher of the
 * setting and the rule. */

#include "server/rules/rule_set.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    /* Holds even with the limit off, so that sums over all peers cannot overflow. */
    POPULATION_CEILING = 1000000000,
    COUNTER_FACTOR = 100,
};

static struct problem over_limit(size_t index, const struct reported_species *species,
                                 const char *counter, int64_t value, int64_t limit)
{
    char field[sizeof NO_PROBLEM.field];
    snprintf(field, sizeof field, "species[%zu].%s%s", index, counter ? "counters." : "population",
             counter ? counter : "");
    return problem_in(field, PROBLEM_RULE_FAILED,
                      "%s of \"%s\" is %" PRId64 ", above the limit of %" PRId64,
                      counter ? counter : "the population", species->name.shown, value, limit);
}

static int64_t capped(int64_t limit)
{
    return limit ? MIN(limit, POPULATION_CEILING) : POPULATION_CEILING;
}

static RULE_TEST(test)
{
    struct rule_target target = attempt->target;
    for (size_t i = 0; i < attempt->report->species.count; i++) {
        const struct reported_species *species = &attempt->report->species.items[i];
        target.species = species->name.key;
        const struct rule *rule = rule_set_find(rule_set, RULE_MAX_POPULATION, &target);
        const int64_t usual = capped(settings->census.max_population);
        const int64_t limit = rule ? capped(rule->limit) : usual;
        const int64_t max_events = MAX(limit, usual) * COUNTER_FACTOR;
        if (species->population > limit)
            return rule_refuse(rule, "census.max_population",
                               over_limit(i, species, NULL, species->population, limit));
        for (size_t j = 0; j < species->counters.count; j++) {
            const struct counter *counter = &species->counters.items[j];
            if (counter->value > max_events && settings_counter_index(settings, counter->name) >= 0)
                return rule_refuse(
                    limit > usual ? rule : NULL, "100 times census.max_population",
                    over_limit(i, species, counter->name, counter->value, max_events));
        }
    }
    return NO_PROBLEM;
}

const struct rule_behaviour max_population_rule = {
    LIMIT_VALUE,
    .actions = ACTION_REPORT,
    .has_setting = true,
    .test = test,
    .wording = {.label = "Limit a population",
                .about = "A report with more creatures of one species is refused.",
                .value_label = "Most creatures of a species",
                .value_hint = "0 for no limit",
                .confirm = "Set the limit"},
};
