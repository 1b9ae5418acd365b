/* Adding a rule, and blacklisting a species, which is one kind of rule. */
#include "handlers/api/moderation.h"
#include "handlers/console/form.h"
#include "handlers/console/forms/rule_review.h"
#include "server/rules/describe.h"

#include <inttypes.h>

static const struct form_input inputs[] = {
    {"kind", "Kind", INPUT_HIDDEN, .choices = rule_kind_names},
    {"value", "Value"},
    {"scope", "Applies to", INPUT_TEXT,
     "Optional: all, channel:NAME, species:NAME, peer:HANDLE or address:RANGE."},
    {"reason", "Reason", INPUT_TEXT, "Optional. Whoever is refused reads it."},
    {"expires", "Ends by itself at", INPUT_TIME, "Optional.", "2026-01-05 12:00"},
    {0},
};

struct new_rule {
    int64_t kind;
    struct rule_row row;
    const int64_t *expires;
};

static const struct field fields[] = {
    FIELD(struct new_rule, kind, &type_rule_kind, REQUIRED),
    FIELD_AS("value", struct new_rule, row.value, &type_text, OPTIONAL),
    FIELD_AS("scope", struct new_rule, row.scope, &type_text, OPTIONAL),
    FIELD(struct new_rule, expires, &type_time, BY_POINTER),
    FIELDS_END,
};
static const struct type new_rule_type = {OBJECT_OF(struct new_rule, "rule", fields)};

/* Without a kind, the page offers the kinds in place of the inputs. */
static void offer_kinds(struct form *form)
{
    const struct view list = view_list(form->view, "kinds");
    for (enum rule_kind kind = 0; kind < RULE_KINDS; kind++) {
        const struct view item = view_item(list);
        view_text(item, "label", rule_kind_label(kind));
        view_text(item, "about", rule_behaviours[kind]->wording.about);
        view_text(item, "link",
                  CONSOLE_LINK(form->arena, "/do/add-rule", "kind", rule_kind_names[kind]));
    }
    view_flag(form->view, "needs_kind", true);
}

static void prepare(struct form *form)
{
    const char *name = form_value(form, "kind");
    enum rule_kind kind = 0;
    while (kind < RULE_KINDS && !(name && span_is(span_of(name), rule_kind_names[kind])))
        kind++;
    if (kind == RULE_KINDS) {
        offer_kinds(form);
        return;
    }
    form->title = rule_kind_label(kind);
    form->lead = rule_behaviours[kind]->wording.about;
    struct form_input *value = form_input(form, "value");
    value->label = rule_behaviours[kind]->wording.value_label;
    value->hint = rule_behaviours[kind]->wording.value_hint;
    if (rule_behaviours[kind]->parse == rule_parse_limit)
        value->control = INPUT_NUMBER;
    if (kind == RULE_QUARANTINE)
        form_input(form, "reason")->about = "Optional. Only admins read it.";
    if (kind == RULE_DENY_ADDRESS && !form_value(form, "scope"))
        form_input(form, "scope")->control = INPUT_HIDDEN;
}

static void prepare_blacklist(struct form *form)
{
    form_set(form, "kind", rule_kind_names[RULE_DENY_SPECIES]);
    prepare(form);
}

/* Returns the rule in force that does the same for at least as long, or NULL. */
static const struct rule *find_equal(struct form *form, const struct rule *rule)
{
    const struct rule *other = rule_set_find_same_target(call_rules(form->call), rule);
    const int64_t ends = other ? other->row.expires_at : 0;
    const bool lasts = !ends || (rule->row.expires_at && rule->row.expires_at <= ends);
    return other && rule_same_effect(other, rule) && lasts ? other : NULL;
}

static struct problem review(struct form *form, const void *input)
{
    const struct new_rule *wanted = input;
    if (wanted->kind == RULE_QUARANTINE && !wanted->row.value && !wanted->row.scope)
        return problem_in("value", PROBLEM_INVALID_FIELD,
                          "say whom to quarantine. For everyone, type all under “Applies to”");
    if (wanted->expires && *wanted->expires <= form->call->caller->now.wall)
        return problem_in("expires", PROBLEM_INVALID_FIELD, "the end must be in the future");
    const struct rule_row row = {.kind = rule_kind_names[wanted->kind],
                                 .scope = wanted->row.scope ? wanted->row.scope : "all",
                                 .value = wanted->row.value ? wanted->row.value : "",
                                 .reason = "",
                                 .expires_at = wanted->expires ? *wanted->expires : 0};
    struct rule rule;
    TRY(rule_parse(form->arena, &row, &rule));

    const struct rule *equal = find_equal(form, &rule);
    if (equal) {
        form->effect = arena_format(form->arena, "Nothing to add. Rule %" PRId64 " does this: %s.",
                                    equal->row.id, rule_describe(form->arena, equal));
        return NO_PROBLEM;
    }
    form->effect = arena_format(form->arena, "%s%s.", rule_describe(form->arena, &rule),
                                rule_describe_end(form->arena, &rule));
    const struct rule *earlier = rule_set_find_same_target(call_rules(form->call), &rule);
    if (earlier)
        console_add_fact(
            form->facts,
            arena_format(form->arena, "Rule %" PRId64 ", in force now", earlier->row.id),
            arena_format(form->arena, "%s%s", rule_describe(form->arena, earlier),
                         rule_describe_end(form->arena, earlier)));
    const bool is_exception = rule.kind == RULE_QUARANTINE && !rule.on;
    form->confirm = is_exception ? "Add the rule" : rule_behaviours[rule.kind]->wording.confirm;
    const struct rule_reach reach = rule_review_reach(form, &rule);
    if (rule_review_warn(form, &rule, &reach))
        form->message = "The rule matches nothing at present: check its spelling.";
    return NO_PROBLEM;
}

static struct problem act(struct form *form, const void *input UNUSED)
{
    const char *caveat = form->message;
    form->message = "";
    TRY(FORM_RUN(form, "add_rule", NULL, "kind", form_value(form, "kind"), "value",
                 form_value(form, "value"), "scope", form_value(form, "scope"), "reason",
                 form_value(form, "reason"), "expires", form_value(form, "expires")));
    form->message = arena_format(form->arena, "%s %s", form->message, caveat);
    return NO_PROBLEM;
}

const struct form_kind add_rule_form = {
    "add-rule", "rules",        "Add a rule",       "A rule holds from the next request.",
    inputs,     &new_rule_type, .prepare = prepare, review,
    act,
};

const struct form_kind blacklist_form = {
    "blacklist", "blacklist",    "Blacklist a species",        NULL,
    inputs,      &new_rule_type, .prepare = prepare_blacklist, review,
    act,
};
