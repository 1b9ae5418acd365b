#include "server/rules/rule.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define KIND_NAME(constant, name) #name,
#define KIND_BEHAVIOUR(constant, name) &name##_rule,

const char *const rule_kind_names[] = {EACH_RULE_KIND(KIND_NAME) NULL};
const struct rule_behaviour *const rule_behaviours[] = {EACH_RULE_KIND(KIND_BEHAVIOUR)};

static const char *const scope_names[] = {"peer", "address", "species", "channel", "all"};

static bool parse_key(struct arena *arena, struct span text, const char **key)
{
    struct name name;
    if (name_parse(arena, text, &name))
        return false;
    *key = name.key;
    return true;
}

/* Narrows whom the rule is for. */
static bool parse_part(struct rule *rule, struct arena *arena, enum scope part, struct span text)
{
    text = span_trim(text);
    rule->scopes |= 1U << part;
    switch (part) {
    case SCOPE_PEER:
        return secret_parse_handle(text, &rule->peer);
    case SCOPE_ADDRESS:
        return address_parse_range(text, &rule->range);
    case SCOPE_SPECIES:
        return parse_key(arena, text, &rule->species);
    case SCOPE_CHANNEL:
        return parse_key(arena, text, &rule->channel);
    default:
        return !text.length;
    }
}

bool rule_parse_target(struct rule *rule, struct arena *arena, enum scope part, struct span value)
{
    if (!(rule->scopes >> part & 1))
        return parse_part(rule, arena, part, value);
    struct rule named = {0};
    const struct rule_target own = rule_own_target(rule);
    return !value.length || (parse_part(&named, arena, part, value) &&
                             named.range.bits == rule->range.bits && rule_covers(&named, &own));
}

static struct problem parse_scope(struct rule *rule, struct arena *arena)
{
    struct span rest = span_of(rule->row.scope);
    struct span word = rest;
    span_split(&rest, ':', &word);
    for (enum scope scope = 0; scope <= SCOPE_ALL; scope++) {
        if (!span_is(span_trim(word), scope_names[scope]))
            continue;
        if (rule_behaviours[rule->kind]->invalid_scopes >> scope & 1)
            return problem_in("scope", PROBLEM_INVALID_FIELD, "%s cannot have the scope %s",
                              rule->row.kind, scope_names[scope]);
        if (parse_part(rule, arena, scope, rest.data ? rest : span_of("")))
            return NO_PROBLEM;
    }
    return problem_in("scope", PROBLEM_INVALID_FIELD,
                      "scope must be all, channel:NAME, species:NAME, peer:HANDLE (16 hexadecimal"
                      " digits) or address:RANGE, not \"%.120s\"",
                      rule->row.scope);
}

struct problem rule_parse(struct arena *arena, const struct rule_row *row, struct rule *rule)
{
    *rule = (struct rule){.row = *row};
    while (rule->kind < RULE_KINDS && strcmp(rule_kind_names[rule->kind], row->kind) != 0)
        rule->kind++;
    if (rule->kind == RULE_KINDS)
        return problem_in("kind", PROBLEM_INVALID_FIELD, "%.60s is no kind of rule", row->kind);
    rule->row.kind = rule_kind_names[rule->kind];
    rule->row.scope = arena_text(arena, row->scope);
    rule->row.value = arena_text(arena, row->value);
    rule->row.reason = arena_text(arena, row->reason);
    TRY(parse_scope(rule, arena));

    const struct rule_behaviour *behaviour = rule_behaviours[rule->kind];
    if (behaviour->parse(rule, arena, span_trim(span_of(rule->row.value))))
        return NO_PROBLEM;
    const char *expected =
        behaviour->explain ? behaviour->explain(arena, span_of(row->value)) : behaviour->expected;
    return problem_in("value", PROBLEM_INVALID_FIELD, "the value of %s must be %s, not \"%.120s\"",
                      row->kind, expected, row->value);
}

static bool matches_name(const char *wanted, const char *key)
{
    return !wanted || (key && strcmp(wanted, key) == 0);
}

bool rule_covers(const struct rule *rule, const struct rule_target *target)
{
    return (!(rule->scopes >> SCOPE_PEER & 1) || (target->peer && *target->peer == rule->peer)) &&
           (!(rule->scopes >> SCOPE_ADDRESS & 1) ||
            (target->address && address_in_range(target->address, &rule->range))) &&
           matches_name(rule->species, target->species) &&
           matches_name(rule->channel, target->channel);
}

struct rule_target rule_own_target(const struct rule *rule)
{
    return (struct rule_target){&rule->range.first, &rule->peer, rule->channel, rule->species};
}

bool rule_same_target(const struct rule *a, const struct rule *b)
{
    const struct rule_target target = rule_own_target(b);
    if (a->kind != b->kind || (a->scopes ^ b->scopes) & ~(1U << SCOPE_ALL) ||
        a->range.bits != b->range.bits || !rule_covers(a, &target) ||
        a->version.count != b->version.count || version_compare(&a->version, &b->version) != 0 ||
        a->words.count != b->words.count)
        return false;
    for (size_t i = 0; i < a->words.count; i++)
        if (strcmp(a->words.items[i], b->words.items[i]) != 0)
            return false;
    return true;
}

bool rule_same_effect(const struct rule *a, const struct rule *b)
{
    return rule_same_target(a, b) && a->limit == b->limit && a->on == b->on;
}

bool rule_parse_limit(struct rule *rule, struct arena *arena, struct span value)
{
    (void)arena;
    return span_to_integer(value, &rule->limit) && rule->limit >= 0;
}

bool rule_parse_switch(struct rule *rule, struct arena *arena, struct span value)
{
    (void)arena;
    rule->on = true;
    return !value.length || span_to_boolean(value, &rule->on);
}

struct problem rule_refuse(const struct rule *rule, const char *setting, struct problem problem)
{
    const size_t length = strlen(problem.detail);
    char *end = problem.detail + length;
    const size_t remaining = sizeof problem.detail - length;
    if (!rule) {
        snprintf(end, remaining, " (%s)", setting);
        return problem;
    }
    rule_count(rule);
    snprintf(end, remaining, " (rule %" PRId64 ")%s%s", rule->row.id,
             rule->row.reason[0] ? ": " : "", rule->row.reason);
    return problem;
}
