#include "handlers/api/armorial/common.h"

#include "handlers/api/protocol.h"
#include "handlers/wire/decode.h"
#include "handlers/wire/value.h"

static SCALAR_READER(read_id)
{
    struct span text;
    if (!scalar_text(node, &text))
        return false;
    const char *error = armorial_parse_id(decoder->arena, text, value);
    return !error || decoder_refuse(decoder, error);
}

const struct type type_object_id = {.size = sizeof(const char *),
                                    .read = read_id,
                                    .write = scalar_write_text,
                                    .json_type = "string",
                                    .expected = "a text of 1 to 100 characters"};

/* A patch may remove the maximum number of properties, and add as many. */
const struct type type_properties = {MAP_OF(struct property, value, &type_value),
                                     .max = 2 * MAX_PROPERTIES};

enum audience armorial_audience(const struct call *call)
{
    return role_allows(call->role, ROLE_GAME) ? AUDIENCE_GAME : AUDIENCE_PUBLIC;
}

struct problem armorial_check_changes(struct arena *arena, const struct properties *changes)
{
    struct properties seen = {0};
    for (size_t i = 0; i < changes->count; i++) {
        struct property *change = &changes->items[i];
        TRY(armorial_check_property(arena, change));
        properties_set(arena, &seen, (struct property){change->name, {VALUE_BOOLEAN}});
        if (seen.count <= i)
            return problem_in(
                arena_format(arena, "properties.%s", change->name), PROBLEM_INVALID_FIELD,
                "the property \"%s\" is given twice: its name ignores case", change->name);
    }
    return NO_PROBLEM;
}

static bool is_null(const struct node *node)
{
    return node && node->kind == NODE_NULL;
}

struct problem armorial_read_patch(const struct node *body, struct edit *edit,
                                   const char *template_field)
{
    if (edit->id && is_null(node_find(body, "name")))
        return problem_in("name", PROBLEM_INVALID_FIELD, "name cannot be taken away");
    edit->gives = (node_find(body, template_field) ? GIVES_TEMPLATE : 0) |
                  (node_find(body, "hidden") ? GIVES_HIDDEN : 0) |
                  (is_null(node_find(body, "properties")) ? GIVES_ALL_PROPERTIES : 0);
    return NO_PROBLEM;
}

enum edit_verb armorial_verb(const struct call *call)
{
    const char *method = call->operation->method;
    return strcmp(method, "PUT") == 0     ? EDIT_PUT
           : strcmp(method, "PATCH") == 0 ? EDIT_PATCH
                                          : EDIT_DELETE;
}

struct problem armorial_submit(struct call *call, struct edit edit, const char *template_field)
{
    edit.verb = armorial_verb(call);
    TRY(armorial_check_changes(call->arena, &edit.changes));
    if (edit.verb == EDIT_PATCH) {
        struct node *body;
        TRY(api_parse_body(call, &body));
        TRY(armorial_read_patch(body, &edit, template_field));
    }
    struct edits *edits = arena_alloc(call->arena, 1, sizeof *edits);
    edits->caller = call->caller;
    *ARENA_PUSH(call->arena, *edits) = edit;
    armorial_edit(call->app->armorial, call->arena, edits, call_await(call));
    return NO_PROBLEM;
}

struct problem armorial_parse_sort(struct arena *arena, const char *sort,
                                   struct object_search *search)
{
    struct span text = span_trim(span_of(sort ? sort : "name"));
    search->descending = span_skip(&text, "-");
    const char *error =
        span_is(text, "name") ? NULL : property_name_parse(arena, text, &search->sort);
    return error ? problem_in("sort", PROBLEM_INVALID_FIELD, "sort %s", error) : NO_PROBLEM;
}
