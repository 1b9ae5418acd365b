/* The rules in force, with a search. */
#include "handlers/api/moderation.h"
#include "handlers/console/pages/pages.h"

struct rules_query {
    const int64_t *kind;
    const char *search;
};

static const struct field fields[] = {
    FIELD(struct rules_query, kind, &type_rule_kind, BY_POINTER),
    FIELD(struct rules_query, search, &type_text, OPTIONAL),
    FIELDS_END,
};
static const struct type query_type = {OBJECT_OF(struct rules_query, "query", fields)};

void show_rules(struct view view, struct rule_list rules, size_t skip)
{
    const struct view rows = view_list(view, "rules");
    for (size_t i = skip; i < MIN(rules.count, skip + CONSOLE_PAGE_ROWS); i++) {
        const struct rule *rule = rules.items[rules.count - 1 - i];
        const struct view row = view_item(rows);
        view_integer(row, "id", rule->row.id);
        view_text(row, "effect", rule_describe(view.arena, rule));
        view_text(row, "reason", rule->row.reason);
        view_count(row, "refused", rule->refusals->count);
        view_time(row, "added", rule->row.created_at);
        view_time(row, "expires", rule->row.expires_at);
    }
    view_flag(view, "has_rules", rules.count);
}

CONSOLE_HANDLER(rules_page)
{
    const struct view view = console_start(call, "rules", "Rules");
    struct rules_query query = {0};
    const bool is_valid = console_read_query(call, view, &query_type, &query);
    const enum rule_kind kind = is_valid && query.kind ? (enum rule_kind)query.kind[0] : RULE_KINDS;
    const struct view options = view_list(view, "kinds");
    for (enum rule_kind each = 0; each < RULE_KINDS; each++) {
        const struct view option = view_item(options);
        view_text(option, "name", rule_kind_names[each]);
        view_text(option, "label", rule_kind_label(each));
        view_flag(option, "selected", each == kind);
    }
    const struct rule_set *rule_set = call_rules(call);
    const struct rule_list found =
        rules_search(rule_set, kind < RULE_KINDS ? &kind : NULL, query.search, call->arena);
    show_rules(view, found, console_add_pager(call, view, found.count, CONSOLE_PAGE_ROWS));
    view_count(view, "found", (int64_t)found.count);
    view_amount(view, "total", (int64_t)rule_set->rules.count, "rule", "rules");
    view_flag(view, "is_filtered", found.count < rule_set->rules.count);
    return page_render(call, "console/rules", view);
}
