/* Ending a rule, together with any others that do the same. */
#include "handlers/api/moderation.h"
#include "handlers/console/forms/rule_review.h"
#include "server/rules/describe.h"
#include "server/rules/search.h"

#include <inttypes.h>

static const struct form_input inputs[] = {{"id", "Rule", INPUT_HIDDEN}, {0}};
static const struct field fields[] = {FIELD(struct rule_row, id, &type_count, REQUIRED),
                                      FIELDS_END};

static bool is_different(const struct rule *rule, const void *ended)
{
    return !rule_same_effect(rule, ended);
}

static struct problem review(struct form *form, const void *input)
{
    struct arena *arena = form->arena;
    const int64_t id = ((const struct rule_row *)input)->id;
    const struct rule_set *rule_set = call_rules(form->call);
    const struct rule *rule = rules_find_id(rule_set, id);
    if (!rule)
        return problem_of(
            PROBLEM_NOT_FOUND,
            "rule %" PRId64 " is not in force: it has expired, or someone has ended it", id);
    struct rule_list *ended = form->findings = arena_alloc(arena, 1, sizeof *ended);
    for (size_t i = 0; i < rule_set->rules.count; i++)
        if (rule_same_effect(rule_set->rules.items[i], rule))
            *ARENA_PUSH(arena, *ended) = rule_set->rules.items[i];

    const char *also =
        ended->count > 1
            ? arena_format(arena, ", and %s with the same effect",
                           console_plural(arena, (int64_t)ended->count - 1, "other rule"))
            : "";
    form->effect =
        arena_format(arena, "Ends rule %" PRId64 "%s: %s.", id, also, rule_describe(arena, rule));
    form->confirm = "End the rule";
    if (rule->row.reason[0])
        console_add_fact(form->facts, "Its reason", rule->row.reason);
    console_add_time_fact(form->facts, "Added", rule->row.created_at);
    console_add_fact(form->facts, "It has refused",
                     console_plural(arena, rule->refusals->count, "request"));
    rule_review_reach(form, rule);

    const struct rule_target target = rule_own_target(rule);
    const struct rule *other =
        rule->kind == RULE_DENY_VERSION || rule->kind == RULE_DENY_WORDS
            ? NULL
            : rule_set_search(rule_set, rule->kind, &target, is_different, rule);
    if (other)
        form_warn(form, "Rule %" PRId64 " stays in force: %s.", other->row.id,
                  rule_describe(arena, other));
    if (rule->kind == RULE_DENY_SPECIES)
        form->place = "/blacklist";
    return NO_PROBLEM;
}

/* Ends the rules that review() found, oldest first. They all have the same effect, so a failure on
 * the way leaves that effect in force. */
static struct problem act(struct form *form, const void *input UNUSED)
{
    const struct rule_list *ended = form->findings;
    for (size_t i = 0; i < ended->count; i++)
        TRY(FORM_RUN(form, "delete_rule", NULL, "id",
                     arena_format(form->arena, "%" PRId64, ended->items[i]->row.id)));
    return NO_PROBLEM;
}

const struct form_kind end_rule_form = {
    "end-rule",       "rules",
    "End a rule",     "It stops applying from the next request.",
    inputs,           TYPE(OBJECT_OF(struct rule_row, "rule", fields)),
    .review = review, act,
};
