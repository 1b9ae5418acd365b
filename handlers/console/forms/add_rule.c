/* Adding a rule, and blacklisting a species, which is one kind of rule. */
#include "handlers/api/moderation.h"
#include "handlers/console/form.h"
#include "handlers/console/forms/rule_review.h"
#include "server/rules/describe.h"

#include <inttypes.h>

struct rule_wording {
    const char *about;
    const char *value_label; /* NULL if the kind needs no value */
    const char *value_hint;
    const char *confirm;
};

static const struct rule_wording wordings[RULE_KINDS] = {
    [RULE_DENY_ADDRESS] = {"Every request from there is refused, and its peers leave all contact "
                           "lists. Its past reports stay until you retract them.",
                           "Address or range", "203.0.113.0/24", "Ban"},
    [RULE_DENY_VERSION] = {"That version can no longer register or report. It can still update.",
                           "Version", "1.3", "Disable"},
    [RULE_DENY_SPECIES] = {"The species leaves the totals, the catalogue and the portal. Earlier "
                           "samples keep it.",
                           "Species", NULL, "Blacklist"},
    [RULE_DENY_WORDS] = {"A new name that contains one of the words is refused. Names that exist "
                         "stay.",
                         "Words", "Separated by commas or spaces", "Forbid"},
    [RULE_MAX_POPULATION] = {"A report with more creatures of one species is refused.",
                             "Most creatures of a species", "0 for no limit", "Set the limit"},
    [RULE_MAX_GROWTH] = {"A report in which a species has grown by more since the peer's last is "
                         "refused.",
                         "Most new creatures of a species", "0 for no limit", "Set the limit"},
    [RULE_MAX_PEERS] = {"Further peers at one address are refused. For a range that many players "
                        "share, a higher limit raises its other limits too.",
                        "Most peers at one address", "0 for no limit", "Set the limit"},
    [RULE_QUARANTINE] = {"Reports are accepted and kept, but left out of the totals. The peer is "
                         "not told.",
                         "Address, range or peer", "203.0.113.9", "Quarantine"},
    [RULE_REQUIRE_REACHABLE] = {"A peer is listed only once the server has connected to its port.",
                                "Required", "true, or false for an exception", "Add the rule"},
};

static const struct form_input inputs[] = {
    {"kind", "Kind", INPUT_HIDDEN},
    {"value", "Value"},
    {"scope", "Applies to", INPUT_TEXT,
     "Optional: all, channel:NAME, species:NAME, peer:HANDLE or address:RANGE."},
    {"reason", "Reason", INPUT_TEXT, "Optional. Whoever is refused reads it."},
    {"expires", "Ends by itself at", INPUT_TEXT, "Optional. In UTC, unless you give a zone.",
     "2026-01-05 12:00"},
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
        view_text(item, "about", wordings[kind].about);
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
    form->lead = wordings[kind].about;
    struct form_input *value = form_input(form, "value");
    value->label = wordings[kind].value_label ? wordings[kind].value_label : value->label;
    value->hint = wordings[kind].value_hint;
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
    form->effect = arena_format(form->arena, "%s.", rule_describe(form->arena, &rule));
    const bool is_exception = rule.kind == RULE_QUARANTINE && !rule.on;
    form->confirm =
        wordings[rule.kind].confirm && !is_exception ? wordings[rule.kind].confirm : "Add the rule";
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
