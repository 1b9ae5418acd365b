/* The admin's rules. */
#include "server/rules/rules.h"
#include "handlers/api/common.h"
#include "handlers/api/moderation.h"
#include "handlers/api/operations.h"
#include "handlers/api/protocol.h"
#include "handlers/wire/decode.h"
#include "handlers/wire/encode.h"
#include "server/rules/describe.h"
#include "server/rules/search.h"

#include <inttypes.h>

enum {
    MAX_VALUE_BYTES = 16000,
    MAX_SCOPE_BYTES = 420,
    MAX_REASON_BYTES = 300,
};

/* A rule keeps its value as a text, whatever it was sent as. */
struct rule_value {
    const char *text;
    const struct rule *rule; /* in a reply */
};

static bool add_value(struct decoder *decoder, const struct node *node, struct buffer *text)
{
    static const struct type text_type = {TEXT_UP_TO(MAX_VALUE_BYTES)};
    const char *word;
    int64_t whole;
    if (node->kind == NODE_BOOLEAN)
        buffer_add_text(text, node->truth ? "true" : "false");
    else if (node->kind == NODE_INTEGER)
        buffer_add_integer(text, node->integer);
    else if (node->kind == NODE_NUMBER && text_whole_number(node->number, &whole))
        buffer_format(text, "%" PRId64 ".0", whole);
    else if (node->kind == NODE_NUMBER)
        return decoder_refuse(decoder, "must be a whole number or a text: put a version in quotes");
    else if (scalar_read_text(decoder, &text_type, node, &word))
        buffer_add_text(text, word);
    else
        return false;
    return true;
}

static SCALAR_READER(read_value)
{
    struct buffer text = {0};
    const bool is_list = node->kind == NODE_LIST || (node->kind == NODE_ELEMENT && node->first);
    bool valid = is_list || add_value(decoder, node, &text);
    for (const struct node *item = is_list ? node->first : NULL; item && valid; item = item->next) {
        valid = add_value(decoder, item, &text);
        buffer_add_text(&text, item->next ? ", " : "");
    }
    ((struct rule_value *)value)->text = arena_text(decoder->arena, buffer_text(&text));
    valid &= text.length <= MAX_VALUE_BYTES;
    buffer_free(&text);
    return valid;
}

static bool is_switch(const struct rule *rule)
{
    const bool may_be =
        rule->kind == RULE_QUARANTINE || rule_behaviours[rule->kind]->parse == rule_parse_switch;
    return may_be &&
           rule_parse_switch(&(struct rule){0}, NULL, span_trim(span_of(rule->row.value)));
}

static SCALAR_WRITER(write_value)
{
    const struct rule *rule = ((const struct rule_value *)value)->rule;
    if (rule_behaviours[rule->kind]->parse == rule_parse_limit)
        buffer_add_integer(encoder->out, rule->limit);
    else if (is_switch(rule))
        buffer_add_text(encoder->out, rule->on ? "true" : "false");
    else
        encoder_text(encoder, rule->row.value);
}

static const struct type value_type = {
    .size = sizeof(struct rule_value),
    .read = read_value,
    .write = write_value,
    .expected = "a text of up to 16,000 bytes, a whole number, true, false or a list of words"};

const struct type type_rule_kind = {.size = sizeof(int64_t),
                                    .read = scalar_read_choice,
                                    .write = scalar_write_choice,
                                    .json_type = "string",
                                    .choices = rule_kind_names};

struct wire_rule {
    struct rule_row row;
    int64_t kind;
    struct rule_value value;
    const int64_t *expires;
};

#define VALUE_ABOUT "What the kind takes: a range, a version, words, a species or a limit."
#define SCOPE_ABOUT "all, channel:NAME, species:NAME, peer:HANDLE or address:RANGE."

static const struct field new_rule_fields[] = {
    FIELD(struct wire_rule, kind, &type_rule_kind, REQUIRED),
    FIELD(struct wire_rule, value, &value_type, OPTIONAL, VALUE_ABOUT),
    FIELD_AS("scope", struct wire_rule, row.scope, TYPE(TEXT_UP_TO(MAX_SCOPE_BYTES)), OPTIONAL,
             SCOPE_ABOUT, "all"),
    FIELD_AS("reason", struct wire_rule, row.reason, TYPE(TEXT_UP_TO(MAX_REASON_BYTES)), OPTIONAL,
             "Whoever is refused reads it."),
    FIELD(struct wire_rule, expires, &type_time, BY_POINTER, "When it ends by itself."),
    FIELDS_END,
};

static const struct field rule_fields[] = {
    FIELD_AS("id", struct wire_rule, row.id, &type_count, REQUIRED),
    FIELD(struct wire_rule, kind, &type_rule_kind, REQUIRED),
    FIELD(struct wire_rule, value, &value_type, REQUIRED, VALUE_ABOUT),
    FIELD_AS("scope", struct wire_rule, row.scope, &type_text, REQUIRED, SCOPE_ABOUT),
    FIELD_AS("reason", struct wire_rule, row.reason, &type_text, REQUIRED),
    FIELD_AS("refused", struct wire_rule, row.refusals, &type_count, REQUIRED,
             "The calls that it has refused, or the reports that it has kept out of the totals."),
    FIELD_AS("created_at", struct wire_rule, row.created_at, &type_time, REQUIRED),
    FIELD(struct wire_rule, expires, &type_time, BY_POINTER),
    FIELDS_END,
};
static const struct type rule_type = {OBJECT_OF(struct wire_rule, "rule", rule_fields)};

/* The result is all in the arena. */
static struct problem to_wire_rule(struct arena *arena, const struct rule_row *row,
                                   struct wire_rule *wire)
{
    struct rule *rule = arena_alloc(arena, 1, sizeof *rule);
    TRY(rule_parse(arena, row, rule));
    *wire = (struct wire_rule){
        rule->row, rule->kind, {.rule = rule}, row->expires_at ? &rule->row.expires_at : NULL};
    return NO_PROBLEM;
}

static const char *summarise(struct call *call, const char *verb, const struct rule *rule)
{
    return arena_format(call->arena, "%s rule %" PRId64 ": %s%s%s%s", verb, rule->row.id,
                        rule_describe(call->arena, rule), rule_describe_end(call->arena, rule),
                        rule->row.reason[0] ? ". Reason: " : "", rule->row.reason);
}

static void release_rules(void *held)
{
    snapshot_release(*(const struct rule_set **)held);
}

const struct rule_set *call_rules(struct call *call)
{
    const struct rule_set **held = arena_alloc(call->arena, 1, sizeof(const struct rule_set *));
    *held = rules_hold(call->app->rules);
    request_defer(call->request, release_rules, (void *)held);
    return *held;
}

static struct problem add_rule(struct call *call, const void *input, void *output)
{
    const struct wire_rule *wanted = input;
    struct rule_row row = {
        .kind = rule_kind_names[wanted->kind],
        .scope = wanted->row.scope,
        .value = wanted->value.text ? wanted->value.text : "",
        .reason = wanted->row.reason ? wanted->row.reason : "",
        .expires_at = wanted->expires ? MAX(*wanted->expires, 1) : 0,
    };
    TRY(rules_add(call->app->rules, &row));
    struct wire_rule *added = output;
    TRY(to_wire_rule(call->arena, &row, added));
    call->audit_summary = summarise(call, "Added", added->value.rule);
    return NO_PROBLEM;
}

struct rule_query {
    const int64_t *kind;
    const char *search;
    struct paging paging;
};

static const struct field query_fields[] = {
    FIELD(struct rule_query, kind, &type_rule_kind, BY_POINTER, "Only this kind."),
    FIELD(struct rule_query, search, TYPE(TEXT_UP_TO(MAX_SCOPE_BYTES)), OPTIONAL,
          "Words of the scope, value or reason. An address or a range finds the rules that "
          "overlap it."),
    PAGING_FIELDS(struct rule_query),
    FIELDS_END,
};

struct rule_page {
    ARRAY_OF(struct wire_rule) rules;
    const char *next;
};

static const struct field page_fields[] = {
    NEXT_FIELD(struct rule_page),
    FIELD(struct rule_page, rules, TYPE(LIST_OF(&rule_type)), REQUIRED, "Oldest first."),
    FIELDS_END,
};

static struct problem list_rules(struct call *call, const void *input, void *output)
{
    const struct rule_query *query = input;
    struct rule_page *page = output;
    const enum rule_kind kind = query->kind ? (enum rule_kind)query->kind[0] : RULE_KINDS;
    struct rule_list found =
        rules_search(call_rules(call), query->kind ? &kind : NULL, query->search, call->arena);
    page->next = paging_cut(call->arena, &query->paging, &found, sizeof(const struct rule *));
    for (size_t i = 0; i < found.count; i++) {
        struct rule_row row = found.items[i]->row;
        row.refusals = found.items[i]->refusals->count;
        TRY(to_wire_rule(call->arena, &row, ARENA_PUSH(call->arena, page->rules)));
    }
    return NO_PROBLEM;
}

static const struct field id_fields[] = {
    FIELD(struct rule_row, id, &type_count, REQUIRED | IN_PATH),
    FIELDS_END,
};

static struct problem delete_rule(struct call *call, const void *input, void *output UNUSED)
{
    const int64_t id = ((const struct rule_row *)input)->id;
    const struct rule *rule = rules_find_id(call_rules(call), id);
    TRY(rules_remove(call->app->rules, id));
    if (rule)
        call->audit_summary = summarise(call, "Ended", rule);
    return NO_PROBLEM;
}

const struct operation rule_operations[] = {
    {
        .method = "GET",
        .path = "/api/v1/admin/rules",
        .name = "list_rules",
        .summary = "List the rules in force, with what each has refused",
        .example = "/api/v1/admin/rules?kind=deny_species",
        .protocol = &api_protocol,
        .role = ROLE_ADMIN,
        .on_worker = true,
        .input = TYPE(OBJECT_OF(struct rule_query, "query", query_fields)),
        .output = TYPE(OBJECT_OF(struct rule_page, "rules", page_fields)),
        .run = list_rules,
    },
    {
        .method = "POST",
        .path = "/api/v1/admin/rules",
        .name = "add_rule",
        .summary = "Add a rule, which holds from the next request",
        .example = "{\"kind\": \"deny_address\", \"value\": \"203.0.113.0/24\","
                   " \"reason\": \"flooding\"}",
        .protocol = &api_protocol,
        .role = ROLE_ADMIN,
        .on_worker = true,
        .status = 201,
        .input = TYPE(OBJECT_OF(struct wire_rule, "rule", new_rule_fields)),
        .output = &rule_type,
        .run = add_rule,
    },
    {
        .method = "DELETE",
        .path = "/api/v1/admin/rules/{id}",
        .name = "delete_rule",
        .summary = "End a rule",
        .example = "/api/v1/admin/rules/1",
        .protocol = &api_protocol,
        .role = ROLE_ADMIN,
        .on_worker = true,
        .status = 204,
        .input = TYPE(OBJECT_OF(struct rule_row, "query", id_fields)),
        .run = delete_rule,
    },
    OPERATIONS_END,
};
