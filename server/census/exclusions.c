#include "server/census/exclusions.h"

#include "server/rules/describe.h"

static bool excludes_nothing(const struct rule_set *rule_set)
{
    return !rule_set_has(rule_set, RULE_DENY_SPECIES) && !rule_set_has(rule_set, RULE_QUARANTINE);
}

uint64_t exclusions_fingerprint(const struct rule_set *rule_set)
{
    return rule_set->kinds[RULE_DENY_SPECIES].fingerprint +
           rule_set->kinds[RULE_QUARANTINE].fingerprint;
}

const struct rule *exclusions_find_rule(const struct rule_set *rule_set,
                                        const struct rule_target *target)
{
    const struct rule *denial = rule_set_find(rule_set, RULE_DENY_SPECIES, target);
    return denial ? denial : rule_set_find_on(rule_set, RULE_QUARANTINE, target);
}

struct contribution *exclusions_count(const struct rule_set *rule_set, const struct report_row *row,
                                      struct stored_report *stored, struct totals *totals,
                                      bool with_counters)
{
    if (excludes_nothing(rule_set))
        return totals_add(totals, stored, row->country, with_counters);
    struct rule_target target = {&row->address, &row->peer, stored->channel->name.key, NULL};
    const bool quarantined = rule_set_find_on(rule_set, RULE_QUARANTINE, &target);
    size_t kept = 0;
    for (size_t i = 0; i < stored->species.count; i++) {
        target.species = stored->species.items[i].species->name.key;
        if (!exclusions_find_rule(rule_set, &target))
            stored->species.items[kept++] = stored->species.items[i];
    }
    if (kept < stored->species.count)
        stored->packed = (struct span){0};
    stored->species.count = kept;
    return quarantined && !kept ? totals_add_nothing()
                                : totals_add(totals, stored, row->country, with_counters);
}

void exclusions_report_back(const struct rule_set *rule_set, const struct attempt *attempt,
                            struct arena *arena, struct receipt *receipt)
{
    if (excludes_nothing(rule_set))
        return;
    struct rule_target target = attempt->target;
    const struct rule *whole = rule_set_find_on(rule_set, RULE_QUARANTINE, &target);
    if (whole && !receipt->duplicate)
        rule_count(whole);
    for (size_t i = 0; i < attempt->report->species.count; i++) {
        const struct name *name = &attempt->report->species.items[i].name;
        target.species = name->key;
        const struct rule *rule = exclusions_find_rule(rule_set, &target);
        if (rule && rule->kind == RULE_DENY_SPECIES) {
            *ARENA_PUSH(arena, receipt->blacklisted) = name->shown;
            *ARENA_PUSH(arena, receipt->denied_as) = rule_species_shown(arena, rule);
        }
        if (rule && rule != whole && !receipt->duplicate)
            rule_count(rule);
    }
}
