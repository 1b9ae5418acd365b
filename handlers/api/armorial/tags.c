/* Objects from Perenthia's tags, and as tags. */
#include "formats/tags/tags.h"
#include "base/text/utf8.h"
#include "handlers/api/armorial/common.h"
#include "handlers/api/protocol.h"
#include "handlers/wire/media.h"

#include <inttypes.h>

#define DESCRIPTION "description"

static struct value text_value(const char *text)
{
    return (struct value){VALUE_TEXT, .text = text};
}

bool tags_are_wanted(const struct call *call)
{
    return media_prefers_to_data(request_header(call->request, "Accept"), TAGS_MEDIA_TYPE);
}

static struct problem write_tag(struct call *call, const char *type, const struct value values[3],
                                const char *what)
{
    const char *error =
        tag_write(&call->request->reply.body, &(struct tag){"OBJ", type, values, 3});
    if (error)
        return problem_of(PROBLEM_RULE_FAILED, "tags cannot carry %s, because %s: ask for JSON",
                          what, error);
    buffer_add_char(&call->request->reply.body, '\n');
    return NO_PROBLEM;
}

struct problem tags_write_object(struct call *call, const struct object *object)
{
    const struct value id = tag_id_value(object->id);
    const struct value description = properties_get(&object->properties, DESCRIPTION);
    const bool described = description.kind == VALUE_TEXT && description.text[0];
    TRY(write_tag(call, armorial_words(object->kind)->tag_type,
                  (struct value[]){id, text_value(object->name.shown),
                                   described ? description : text_value("")},
                  "its id, name or description"));

    for (size_t i = 0; i < object->properties.count; i++) {
        const struct property *property = &object->properties.items[i];
        if (!described || strcmp(property->name, DESCRIPTION) != 0)
            TRY(write_tag(call, "PROP",
                          (struct value[]){id, text_value(property->name), property->value},
                          arena_format(call->arena, "the property \"%s\"", property->name)));
    }
    return NO_PROBLEM;
}

struct tags_reply {
    int64_t applied;
    int64_t ignored;
    struct edits edits;
    ARRAY_OF(uint64_t) offsets; /* of each edit's tag */
};

static const struct field reply_fields[] = {
    FIELD(struct tags_reply, applied, &type_count, REQUIRED, "The OBJ tags."),
    FIELD(struct tags_reply, ignored, &type_count, REQUIRED, "The CMD and MSG tags."),
    FIELDS_END,
};

static struct problem at_offset(uint64_t offset, struct problem problem)
{
    /* A 404 would suggest a wrong route, but it is the tag that is wrong. */
    const enum problem_code code =
        problem.code == PROBLEM_NOT_FOUND ? PROBLEM_INVALID_FIELD : problem.code;
    return problem_of(code, "the tag at byte offset %" PRIu64 ": %s", offset, problem.detail);
}

static struct problem read_id(struct arena *arena, struct value value, struct edit *edit)
{
    char digits[VALUE_NUMBER_SIZE];
    const char *error =
        value.kind == VALUE_INTEGER || value.kind == VALUE_TEXT
            ? armorial_parse_id(arena, span_of(value_format(value, digits)), &edit->id)
            : "must be a whole number or a quoted string";
    return error ? problem_of(PROBLEM_INVALID_FIELD, "the id %s", error) : NO_PROBLEM;
}

static struct problem add_change(struct arena *arena, struct edit *edit, const char *name,
                                 struct value value)
{
    struct property *change = arena_alloc(arena, 1, sizeof *change);
    *change = (struct property){
        name, value.kind == VALUE_TEXT ? text_value(arena_text(arena, value.text)) : value};
    edit->changes = (struct properties){change, 1};
    return armorial_check_property(arena, change);
}

static struct problem read_property(struct arena *arena, const struct tag *tag, struct edit *edit)
{
    if (tag->count != 3 || tag->values[1].kind != VALUE_TEXT)
        return problem_of(PROBLEM_MALFORMED, "it must be {OBJ|PROP|id|\"name\"|value}");
    edit->verb = EDIT_PATCH;
    TRY(read_id(arena, tag->values[0], edit));
    return add_change(arena, edit, tag->values[1].text, tag->values[2]);
}

static struct problem read_object(struct arena *arena, const struct tag *tag, struct edit *edit)
{
    const struct value *values = tag->values;
    if (tag->count < 2 || tag->count > 3 || values[1].kind != VALUE_TEXT ||
        values[tag->count - 1].kind != VALUE_TEXT)
        return problem_of(PROBLEM_MALFORMED, "it must be {OBJ|%s|id|\"name\"|\"description\"}",
                          tag->type);
    edit->verb = EDIT_UPSERT;
    TRY(read_id(arena, values[0], edit));
    const char *error = name_parse_new(arena, span_of(values[1].text), &edit->name);
    if (error)
        return problem_of(PROBLEM_INVALID_FIELD, "the name %s", error);
    if (tag->count == 2)
        return NO_PROBLEM;
    return add_change(arena, edit, DESCRIPTION,
                      values[2].text[0] ? values[2] : (struct value){VALUE_NONE});
}

static struct problem read_tag(struct arena *arena, const struct tag *tag, struct tags_reply *reply)
{
    if (strcmp(tag->name, "CMD") == 0 || strcmp(tag->name, "MSG") == 0) {
        reply->ignored++;
        return NO_PROBLEM;
    }
    if (strcmp(tag->name, "OBJ") != 0)
        return problem_of(PROBLEM_MALFORMED, "a tag is OBJ, CMD or MSG, not %.40s", tag->name);
    reply->applied++;
    *ARENA_PUSH(arena, reply->offsets) = tag->offset;
    struct edit *edit = ARENA_PUSH(arena, reply->edits);
    while (edit->kind < OBJECT_KINDS &&
           strcmp(tag->type, armorial_words(edit->kind)->tag_type) != 0)
        edit->kind++;
    if (edit->kind < OBJECT_KINDS)
        return read_object(arena, tag, edit);
    if (strcmp(tag->type, "PROP") == 0)
        return read_property(arena, tag, edit);
    return problem_of(PROBLEM_MALFORMED,
                      "OBJ takes PLAYER, ACTOR, PLACE, HOUSEHOLD, ITEM or PROP, not \"%.40s\"",
                      tag->type);
}

static struct problem read_tags(struct arena *arena, struct tag_reader *reader, struct span body,
                                struct tags_reply *reply)
{
    for (const struct tag *tag; (tag = tag_read(reader, &body));) {
        const struct problem problem = read_tag(arena, tag, reply);
        if (problem.code)
            return at_offset(tag->offset, problem);
    }
    if (tag_reader_finish(reader))
        return NO_PROBLEM;
    return at_offset(reader->fault.tag_offset,
                     problem_of(PROBLEM_MALFORMED, "%s (at byte %" PRIu64 ")", reader->fault.reason,
                                reader->fault.offset));
}

static struct problem apply_tags(struct call *call, const void *input UNUSED, void *output)
{
    struct tags_reply *reply = output;
    reply->edits.caller = call->caller;
    const struct span sent = api_body(call);
    const struct span saved = utf8_from_saved(call->arena, sent);
    /* The reader skips UTF-8's byte order mark itself, and then offsets count it. */
    const bool is_utf8 = !sent.length || saved.data + saved.length == sent.data + sent.length;
    struct tag_reader reader = {0};
    const struct problem problem = read_tags(call->arena, &reader, is_utf8 ? sent : saved, reply);
    tag_reader_free(&reader);
    if (problem.code)
        reply->edits.count = 0;
    else if (reply->edits.count)
        armorial_edit(call->app->armorial, call->arena, &reply->edits, call_await(call));
    return problem;
}

static struct problem add_offset_to_refusal(struct call *call UNUSED, struct problem problem,
                                            void *output)
{
    const struct tags_reply *reply = output;
    if (!problem.code || problem_kind(problem.code)->status >= 500 || !reply || !reply->edits.count)
        return problem;
    return at_offset(reply->offsets.items[reply->edits.refused], problem);
}

const struct operation tag_operations[] = {
    {
        .method = "POST",
        .path = "/api/v1/tags",
        .name = "apply_tags",
        .summary = "Apply a batch of Perenthia's tags, all or none",
        .example = "{OBJ|PLAYER|3756|\"Aldarian\"|\"A ranger of the north\"}"
                   "{OBJ|PROP|3756|\"X\"|45}",
        .protocol = &api_protocol,
        .role = ROLE_GAME,
        .body_type = "text/plain",
        .output = TYPE(OBJECT_OF(struct tags_reply, "tags", reply_fields)),
        .run = apply_tags,
        .conclude = add_offset_to_refusal,
    },
    OPERATIONS_END,
};
