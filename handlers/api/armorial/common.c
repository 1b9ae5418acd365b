#include "handlers/api/armorial/common.h"

#include "handlers/api/protocol.h"
#include "handlers/wire/decode.h"
#include "handlers/wire/encode.h"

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

/* XML has only text. What spells a number or a boolean is one, but 007 and +44 stay text. */
static struct value value_of_element(struct span text)
{
    const struct span word = span_trim(text);
    struct span digits = word;
    span_skip(&digits, "-");
    const bool padded = span_skip(&digits, "+") || (span_skip(&digits, "0") && digits.length &&
                                                    digits.data[0] >= '0' && digits.data[0] <= '9');
    return padded ? (struct value){VALUE_NONE} : value_of_word(word);
}

static bool has_string_type(const struct node *element)
{
    const struct node *kind = node_find(element->attributes, "type");
    return kind && strstr(kind->text.data, "string");
}

static SCALAR_READER(read_value)
{
    struct value *read = value;
    struct span text;
    if (node->kind == NODE_NULL)
        return true;
    if (node->kind == NODE_BOOLEAN)
        *read = (struct value){VALUE_BOOLEAN, .truth = node->truth};
    else if (node->kind == NODE_INTEGER)
        *read = (struct value){VALUE_INTEGER, .integer = node->integer};
    else if (node->kind == NODE_NUMBER)
        *read = value_of_number(node->number);
    else if (node->kind == NODE_ELEMENT && scalar_text(node, &text) && !has_string_type(node))
        *read = value_of_element(text);
    if (read->kind)
        return true;
    read->kind = VALUE_TEXT;
    return scalar_read_text(decoder, type, node, &read->text);
}

static SCALAR_WRITER(write_value)
{
    const struct value *written = value;
    char digits[VALUE_NUMBER_SIZE];
    if (written->kind != VALUE_TEXT) {
        buffer_add_text(encoder->out, value_format(*written, digits));
        return;
    }
    if (encoder->syntax != SYNTAX_JSON && value_of_element(span_of(written->text)).kind) {
        encoder->out->length--; /* back into the opening tag */
        buffer_add_text(encoder->out, " type=\"string\">");
    }
    encoder_text(encoder, written->text);
}

static const struct type type_value = {.size = sizeof(struct value),
                                       .read = read_value,
                                       .write = write_value,
                                       .expected = "a string, a number or a boolean"};

/* A patch may remove the maximum number of properties, and add as many. */
const struct type type_properties = {MAP_OF(struct property, value, &type_value),
                                     .max = 2 * MAX_PROPERTIES};

enum audience armorial_audience(const struct call *call)
{
    return role_allows(call->role, ROLE_GAME) ? AUDIENCE_GAME : AUDIENCE_PUBLIC;
}

struct problem armorial_check_property(struct arena *arena, struct property *property)
{
    const char *sent = property->name;
    const char *error = property_name_parse(arena, span_of(sent), &property->name);
    /* A blank name that is already stored can still be removed. */
    if (!error && property->value.kind)
        error = name_parse_new(arena, span_of(sent), &(struct name){0});
    if (error)
        return problem_in("properties", PROBLEM_INVALID_FIELD, "the property name \"%.60s\" %s",
                          sent, error);
    if (property->value.kind == VALUE_TEXT && strlen(property->value.text) > MAX_PROPERTY_BYTES)
        return problem_in(arena_format(arena, "properties.%s", sent), PROBLEM_INVALID_FIELD,
                          "the property \"%s\" is longer than %d bytes", sent, MAX_PROPERTY_BYTES);
    return NO_PROBLEM;
}

static struct problem check_changes(struct arena *arena, const struct properties *changes)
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

/* In a merge patch, null differs from an absent field. The decoded input does not keep that
 * difference, so this reads the body. */
static struct problem read_patched_fields(struct call *call, struct edit *edit,
                                          const char *template_field)
{
    struct node *body;
    TRY(api_parse_body(call, &body));
    if (edit->id && is_null(node_find(body, "name")))
        return problem_in("name", PROBLEM_INVALID_FIELD, "name cannot be taken away");
    edit->gives = (node_find(body, template_field) ? GIVES_TEMPLATE : 0) |
                  (node_find(body, "hidden") ? GIVES_HIDDEN : 0) |
                  (is_null(node_find(body, "properties")) ? GIVES_ALL_PROPERTIES : 0);
    return NO_PROBLEM;
}

struct problem armorial_submit(struct call *call, struct edit edit, const char *template_field)
{
    const char *method = call->operation->method;
    edit.verb = strcmp(method, "PUT") == 0     ? EDIT_PUT
                : strcmp(method, "PATCH") == 0 ? EDIT_PATCH
                                               : EDIT_DELETE;
    TRY(check_changes(call->arena, &edit.changes));
    if (edit.verb == EDIT_PATCH)
        TRY(read_patched_fields(call, &edit, template_field));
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
