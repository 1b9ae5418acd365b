#include "server/rules/search.h"

#include "base/text/match.h"
#include "server/rules/describe.h"

#include <inttypes.h>

static bool overlaps(const struct rule *rule, const struct address_range *range)
{
    return rule->scopes >> SCOPE_ADDRESS & 1 && (address_in_range(&range->first, &rule->range) ||
                                                 address_in_range(&rule->range.first, range));
}

static bool matches_words(const struct rule *rule, const struct match_query *query)
{
    struct arena arena = {0};
    const struct rule_row *row = &rule->row;
    const bool matches = match_text(
        query, arena_format(&arena, "#%" PRId64 " %s %s %s %s %s", row->id, row->kind,
                            rule_kind_label(rule->kind), row->scope, row->value, row->reason));
    arena_free(&arena);
    return matches;
}

struct rule_list rules_search(const struct rule_set *rule_set, const enum rule_kind *kind,
                              const char *text, struct arena *arena)
{
    struct address_range range;
    const bool by_range = text && address_parse_range(span_trim(span_of(text)), &range);
    const struct match_query query = match_parse(arena, text);
    struct rule_list found = {arena_alloc(arena, rule_set->rules.count, sizeof(struct rule *)), 0};
    for (size_t i = 0; i < rule_set->rules.count; i++) {
        const struct rule *rule = rule_set->rules.items[i];
        if ((!kind || *kind == rule->kind) &&
            (by_range ? overlaps(rule, &range) : !query.words.count || matches_words(rule, &query)))
            found.items[found.count++] = rule;
    }
    return found;
}

const struct rule *rules_find_id(const struct rule_set *rule_set, int64_t id)
{
    for (size_t i = 0; i < rule_set->rules.count; i++)
        if (rule_set->rules.items[i]->row.id == id)
            return rule_set->rules.items[i];
    return NULL;
}
