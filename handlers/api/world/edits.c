/* Many edits of objects and templates, all or none. */
#include "handlers/api/protocol.h"
#include "handlers/api/world/common.h"

enum {
    MAX_EDITS = 100000,
    MAX_EDITS_IN_BOUNDS = 10000,
    MAX_BODY_BYTES = 32 * 1024 * 1024,
    MAX_AUDITED_EDITS = 40,
    KIND_TEMPLATE = OBJECT_KINDS,
};

/* The first choices are in the order of enum object_kind. */
static const struct type kind_type = {
    ONE_OF("character", "household", "item", "creature", "place", "template")};
static const struct type op_type = {ONE_OF("put", "patch", "delete")};
static const enum edit_verb verbs[] = {EDIT_PUT, EDIT_PATCH, EDIT_DELETE};

struct wire_edit {
    int64_t op;
    const int64_t *kind;
    struct name parent;
    struct edit edit;
};

#define EDIT_FIELD(member, ...) FIELD_AS(#member, struct wire_edit, edit.member, __VA_ARGS__)

static const struct field edit_fields[] = {
    FIELD(struct wire_edit, op, &op_type, REQUIRED),
    FIELD(struct wire_edit, kind, &kind_type, BY_POINTER,
          "A patch or a delete of an object may leave it out."),
    EDIT_FIELD(id, &type_object_id, OPTIONAL, "Of an object. A template has only a name."),
    EDIT_FIELD(name, &type_name, OPTIONAL),
    EDIT_FIELD(template, &type_name, OPTIONAL, "Of an object."),
    FIELD(struct wire_edit, parent, &type_name, OPTIONAL, "Of a template."),
    EDIT_FIELD(hidden, &type_boolean, OPTIONAL),
    FIELD_AS("properties", struct wire_edit, edit.changes, &type_properties, OPTIONAL,
             "A null falls back to the template."),
    EDIT_FIELD(revision, &type_count, BY_POINTER,
               "What it had before this request, or 0 if it must be new."),
    FIELDS_END,
};

struct edits_request {
    ARRAY_OF(struct wire_edit) edits;
    bool preview;
};

static const struct field request_fields[] = {
    FIELD(struct edits_request, edits,
          TYPE(LIST_OF(TYPE(OBJECT_OF(struct wire_edit, "edit", edit_fields))), .max = MAX_EDITS),
          REQUIRED, "They are made in this order."),
    FIELD(struct edits_request, preview, &type_boolean, OPTIONAL, "Only tests them."),
    FIELDS_END,
};

struct edits_reply {
    int64_t edits;
    bool preview;
    const int64_t *revision;
};

static const struct field reply_fields[] = {
    FIELD(struct edits_reply, edits, &type_count, REQUIRED, "How many there were."),
    FIELD(struct edits_reply, preview, &type_boolean, REQUIRED),
    FIELD(struct edits_reply, revision, &type_count, BY_POINTER,
          "Which all that they wrote now has."),
    FIELDS_END,
};

static struct problem missing(const char *field, const char *why)
{
    return problem_in(field, PROBLEM_INVALID_FIELD, "%s is missing: %s", field, why);
}

static struct problem read_edit(struct arena *arena, const struct wire_edit *wire,
                                const struct node *sent, struct edit *edit)
{
    const bool is_template = wire->kind && *wire->kind == KIND_TEMPLATE;
    *edit = wire->edit;
    edit->verb = verbs[wire->op];
    edit->kind = wire->kind ? (enum object_kind) * wire->kind : OBJECT_KINDS;
    if (is_template && (edit->id || edit->template.key))
        return problem_in(edit->id ? "id" : "template", PROBLEM_INVALID_FIELD,
                          "a template has a \"name\" and a \"parent\", not \"%s\"",
                          edit->id ? "id" : "template");
    if (!is_template && wire->parent.key)
        return problem_in("parent", PROBLEM_INVALID_FIELD,
                          "an object has a \"template\", not a \"parent\"");
    if (!is_template && !edit->id)
        return missing("id", "only a template has none");
    if (edit->verb == EDIT_PUT && !wire->kind)
        return missing("kind", "a put needs it");
    if (!edit->name.key && (is_template || edit->verb == EDIT_PUT))
        return missing("name", is_template ? "it says which template" : "a put needs it");
    if (is_template)
        edit->template = wire->parent;
    else if (edit->name.key && name_is_blank(&edit->name))
        return problem_in("name", PROBLEM_INVALID_FIELD, "name is empty");
    TRY(armorial_check_changes(arena, &edit->changes));
    return edit->verb == EDIT_PATCH
               ? armorial_read_patch(sent, edit, is_template ? "parent" : "template")
               : NO_PROBLEM;
}

static struct problem at_edit(struct arena *arena, const struct edits *edits,
                              struct problem problem)
{
    if (!problem.code || problem_kind(problem.code)->status >= 500)
        return problem;
    const struct edit *edit = &edits->items[edits->refused];
    const char *what = edit->id || edit->name.key ? armorial_describe_edit(arena, edit) : "";
    const bool is_named = !what[0] || strstr(problem.detail, what);
    /* A 404 would suggest a wrong route, but it is the edit that is wrong. */
    return problem_in(arena_format(arena, "edits[%zu]%s%s", edits->refused,
                                   problem.field[0] ? "." : "", problem.field),
                      problem.code == PROBLEM_NOT_FOUND ? PROBLEM_INVALID_FIELD : problem.code,
                      "edits[%zu]%s%s: %s", edits->refused, is_named ? "" : ", ",
                      is_named ? "" : what, problem.detail);
}

static const char *summarize(struct arena *arena, const struct edits *edits)
{
    static const char *const words[] = {
        [EDIT_PUT] = "put", [EDIT_PATCH] = "patch", [EDIT_DELETE] = "delete"};
    const char *text =
        arena_format(arena, "%s %zu edit%s of the world", edits->is_preview ? "Previewed" : "Sent",
                     edits->count, edits->count == 1 ? "" : "s");
    for (size_t i = 0; i < MIN(edits->count, MAX_AUDITED_EDITS); i++) {
        const struct edit *edit = &edits->items[i];
        text = arena_format(arena, "%s%s %s %s", text, i ? "," : ":", words[edit->verb],
                            armorial_describe_edit(arena, edit));
    }
    return edits->count > MAX_AUDITED_EDITS
               ? arena_format(arena, "%s and %zu more", text, edits->count - MAX_AUDITED_EDITS)
               : text;
}

static struct problem make_edits(struct call *call, const void *input, void *output)
{
    const struct edits_request *request = input;
    struct edits *edits = arena_alloc(call->arena, 1, sizeof *edits);
    *edits = (struct edits){
        .caller = call->caller, .bounds = world_bounds(call), .is_preview = request->preview};
    if (edits->bounds && request->edits.count > MAX_EDITS_IN_BOUNDS)
        return problem_in("edits", PROBLEM_INVALID_FIELD,
                          "a token with a rectangle may send %d edits at once",
                          MAX_EDITS_IN_BOUNDS);
    struct node *body;
    TRY(api_parse_body(call, &body));
    NODE_EACH (sent, node_find(body, "edits")) {
        const struct wire_edit *wire = &request->edits.items[edits->refused = edits->count];
        TRY(at_edit(call->arena, edits,
                    read_edit(call->arena, wire, sent, ARENA_PUSH(call->arena, *edits))));
    }
    call->audit_summary = summarize(call->arena, edits);
    if (edits->count)
        TRY(at_edit(call->arena, edits,
                    armorial_edit_now(call->app->armorial, call->arena, edits)));
    *(struct edits_reply *)output = (struct edits_reply){(int64_t)edits->count, edits->is_preview,
                                                         edits->revision ? &edits->revision : NULL};
    return NO_PROBLEM;
}

const struct operation edit_operations[] = {
    {
        .method = "POST",
        .path = "/api/v1/world/edits",
        .name = "edit_world",
        .summary = "Put, patch and delete many objects and templates, all or none",
        .example = "{\"edits\": [{\"op\": \"put\", \"kind\": \"template\", \"name\": \"Grass\", "
                   "\"properties\": {\"color\": \"#6a4\"}},"
                   " {\"op\": \"put\", \"kind\": \"place\", \"id\": \"green\", \"name\": \"The "
                   "green\", \"template\": \"Grass\","
                   " \"properties\": {\"x\": 4, \"y\": 2, \"z\": 0}}]}",
        .protocol = &world_protocol,
        .role = ROLE_BUILDER,
        .on_worker = true,
        .decodes_on_worker = true,
        .body_limit = MAX_BODY_BYTES,
        .input = TYPE(OBJECT_OF(struct edits_request, "request", request_fields)),
        .output = TYPE(OBJECT_OF(struct edits_reply, "result", reply_fields)),
        .run = make_edits,
    },
    OPERATIONS_END,
};
