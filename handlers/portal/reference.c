/* The API reference, from the table of operations. */
#include "handlers/api/openapi.h"
#include "handlers/api/protocol.h"
#include "handlers/portal/operations.h"
#include "handlers/portal/page.h"
#include "handlers/routes.h"
#include "handlers/wire/decode.h"

enum {
    MAX_DEPTH = 4,
};

/* What a reader must know to run an example, beyond that the ones above it come first. */
static const struct example_note {
    const char *operation;
    const char *note;
    int status;          /* what the example answers, if that is not a success */
    const char *command; /* in place of curl. $SERVER stands for the server's URL */
} example_notes[] = {
    {"get_species", "The example needs Mossback to have been introduced, as above."},
    {"reintroduce_species", "It succeeds only once Mossback has died out.", 409},
    {"delete_rule", "The id is that of the rule added above, which is 1 on a new server."},
    {"bar_png", "The bars need the character Aldarian, whom the example of tags creates."},
    {"list_missing_files", "The hash is that of the manifest uploaded above."},
    {"hand_over_metadata",
     "The body is signed with your keys, so the muster command makes this call. These lines create "
     "keys, and publish a small game as 1.5.0.",
     .command = "mkdir -p demo-game && printf '#!/bin/sh\\necho Hello\\n' > demo-game/game &&\n"
                "muster keys init --keys demo-keys --server $SERVER &&\n"
                "muster release publish demo-game --version 1.5.0 --platform linux-x86_64 \\\n"
                "  --entry game --rollout 10 --keys demo-keys --server $SERVER"},
    {"roll_out", "The example needs the release 1.5.0, which is published above."},
    {"withdraw", "The example needs the release 1.5.0, which is published above."},
    {"put_background", "Give your own picture. This one has a single pixel.",
     .command =
         "echo iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJ"
         "RU5ErkJggg== |\n  base64 -d > village.png &&\n"
         "curl -f -X PUT $SERVER'/api/v1/world/backgrounds/village?x=0&y=0&z=0&width=40&"
         "height=30' \\\n  -H \"Authorization: Bearer $MUSTER_TOKEN\" --data-binary @village.png"},
    {"issue_ticket", "A guest needs world.live and world.guests to be set.", 404},
    {"revoke_token", "The id is that of the token created above, which is 2 on a new server."},
};

static struct example_note note_for(const struct operation *operation)
{
    for (size_t i = 0; i < COUNT_OF(example_notes); i++)
        if (strcmp(example_notes[i].operation, operation->name) == 0)
            return example_notes[i];
    return (struct example_note){0};
}

static const char *kind_of(struct arena *arena, const struct type *type, bool in_reply)
{
    if (type->shape == SHAPE_LIST || type->shape == SHAPE_MAP)
        return arena_format(arena, "%s of %s", type->shape == SHAPE_LIST ? "list" : "map",
                            kind_of(arena, type->item, true));
    if (type->shape == SHAPE_OBJECT)
        return "object";
    if (!in_reply || type->choices)
        return decode_expectation(arena, type);
    return type->format ? type->format : type->json_type ? type->json_type : "any";
}

/* `operation` is set for the top of an input, whose fields may be in the path or the query. */
static void add_fields(struct view list, const struct type *type, const char *prefix,
                       const struct operation *operation, bool in_reply, int depth)
{
    for (; type->shape == SHAPE_LIST || type->shape == SHAPE_MAP; type = type->item)
        prefix = arena_format(list.arena, "%s[]", prefix);
    if (type->shape != SHAPE_OBJECT || depth > MAX_DEPTH)
        return;
    for (const struct field *field = type->fields; field->name; field++) {
        const char *name =
            arena_format(list.arena, "%s%s%s", prefix, depth ? "." : "", field->name);
        const struct view row = view_item(list);
        view_text(row, "name", name);
        view_text(row, "kind", kind_of(list.arena, field->type, in_reply));
        view_text(row, "place", operation ? openapi_place(operation, field) : NULL);
        view_flag(row, "required", !in_reply && field->flags & REQUIRED);
        view_flag(row, "nullable", in_reply && !(field->flags & REQUIRED));
        view_text(row, "about", field->about);
        view_text(row, "fallback", field->fallback);
        add_fields(list, field->type, name, NULL, in_reply, depth + 1);
    }
}

static void add_quoted(struct buffer *command, const char *text)
{
    buffer_add_text(command, " '");
    for (; *text; text++)
        if (*text == '\'')
            buffer_add_text(command, "'\\''");
        else
            buffer_add_char(command, *text);
    buffer_add_char(command, '\'');
}

static const char *curl_command(struct call *call, const struct operation *operation)
{
    const char *example = operation->example;
    const char *path = example && example[0] == '/'
                           ? arena_copy(call->arena, example, strcspn(example, " "))
                           : operation->path;
    const char *body = openapi_example_body(operation);
    struct buffer command = {0};
    buffer_add_text(&command, "curl");
    if (strcmp(operation->method, body[0] ? "POST" : "GET") != 0)
        buffer_format(&command, " -X %s", operation->method);
    add_quoted(&command, arena_format(call->arena, "%s%s", call_public_url(call), path));
    if (operation->role != ROLE_ANYONE)
        buffer_add_text(&command, " \\\n  -H \"Authorization: Bearer $MUSTER_TOKEN\"");
    if (body[0]) {
        buffer_add_text(&command, operation->body_type ? " \\\n  --data-binary" : " \\\n  -d");
        add_quoted(&command, body);
    }
    return view_take(call->arena, &command);
}

static const char *with_server(struct call *call, const char *text)
{
    struct buffer command = {0};
    for (const char *at; (at = strstr(text, " $SERVER")); text = at + strlen(" $SERVER")) {
        buffer_add(&command, text, (size_t)(at - text));
        add_quoted(&command, call_public_url(call));
    }
    buffer_add_text(&command, text);
    return view_take(call->arena, &command);
}

static void show_operation(struct call *call, struct view view, const struct operation *operation)
{
    view_text(view, "name", operation->name);
    view_text(view, "method", operation->method);
    view_text(view, "path", operation->path);
    view_text(view, "summary", operation->summary);
    view_text(view, "role", operation->role == ROLE_ANYONE ? NULL : role_name(operation->role));
    view_integer(view, "status", operation->status ? operation->status : 200);
    view_text(view, "media_type", operation->media_type);
    view_flag(view, "has_csv", operation->write_csv);
    const struct example_note note = note_for(operation);
    view_text(view, "note", note.note);
    view_integer(view, "example_status", note.status);
    view_text(view, "curl",
              note.command ? with_server(call, note.command) : curl_command(call, operation));
    if (operation->input)
        add_fields(view_list(view_object(view, "input"), "fields"), operation->input, "", operation,
                   false, 0);
    if (operation->output)
        add_fields(view_list(view_object(view, "output"), "fields"), operation->output, "", NULL,
                   true, 0);
}

static struct problem get_reference(struct call *call, const void *input UNUSED,
                                    void *output UNUSED)
{
    const struct view view = page_start(call, "docs", "API reference");
    const struct view groups = view_list(view, "groups");
    for (const struct route_group *group = route_groups; group->title; group++) {
        struct view operations = {0};
        for (const struct operation *row = group->operations; row->path; row++) {
            if (!openapi_covers(row))
                continue;
            if (!operations.node) {
                const struct view section = view_item(groups);
                view_text(section, "heading", group->title);
                view_format(section, "anchor", "group-%s", row->name);
                operations = view_list(section, "operations");
            }
            show_operation(call, view_item(operations), row);
        }
    }
    const struct view problems = view_list(view, "problems");
    for (enum problem_code code = PROBLEM_NONE + 1; code < PROBLEM_CODES; code++) {
        const struct view problem = view_item(problems);
        view_integer(problem, "status", problem_kind(code)->status);
        view_text(problem, "code", problem_kind(code)->name);
    }
    return page_render(call, "reference", view);
}

const struct operation reference_operations[] = {
    {PAGE("/docs", "reference"), .run = get_reference},
    OPERATIONS_END,
};
