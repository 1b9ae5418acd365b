#include "handlers/api/openapi.h"

#include "base/product.h"
#include "handlers/api/protocol.h"
#include "handlers/routes.h"

#include <jansson.h>

bool openapi_covers(const struct operation *operation)
{
    return operation->summary != NULL;
}

const char *openapi_place(const struct operation *operation, const struct field *field)
{
    if (field->flags & IN_PATH)
        return "path";
    return field->flags & IN_QUERY || !operation_takes_body(operation) ? "query" : "body";
}

const char *openapi_example_body(const struct operation *operation)
{
    const char *example = operation->example ? operation->example : "";
    const char *after_path = example[0] == '/' ? strchrnul(example, ' ') : example;
    return after_path + strspn(after_path, " ");
}

static void set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, json_string(text));
}

static json_t *schema_of(const struct type *type, bool in_reply);

static json_t *field_schema(const struct field *field, bool in_reply)
{
    json_t *schema = schema_of(field->type, in_reply);
    json_t *kind = json_object_get(schema, "type");
    if (in_reply && kind && !(field->flags & REQUIRED))
        json_object_set_new(schema, "type", json_pack("[Os]", kind, "null"));
    set_text(schema, "description", field->about);
    if (field->fallback) {
        json_t *value = json_loads(field->fallback, JSON_DECODE_ANY, NULL);
        json_object_set_new(schema, "default", value ? value : json_string(field->fallback));
    }
    return schema;
}

static json_t *object_schema(const struct type *type, bool in_reply)
{
    json_t *properties = json_object();
    json_t *required = json_array();
    for (const struct field *field = type->fields; field->name; field++) {
        if (!in_reply && field->flags & (IN_PATH | IN_QUERY))
            continue;
        json_object_set_new(properties, field->name, field_schema(field, in_reply));
        if (field->flags & REQUIRED)
            json_array_append_new(required, json_string(field->name));
    }
    return json_pack("{ss so so}", "type", "object", "properties", properties, "required",
                     required);
}

static json_t *scalar_schema(const struct type *type)
{
    json_t *schema = json_object();
    set_text(schema, "type", type->json_type);
    set_text(schema, "format", type->format);
    if (type->choices) {
        json_t *choices = json_array();
        for (const char *const *choice = type->choices; *choice; choice++)
            json_array_append_new(choices, json_string(*choice));
        json_object_set_new(schema, "enum", choices);
    } else if (!type->expected) {
        if (type->min != INT64_MIN)
            json_object_set_new(schema, "minimum", json_integer(type->min));
        if (type->max != INT64_MAX)
            json_object_set_new(schema, "maximum", json_integer(type->max));
    }
    return schema;
}

static json_t *schema_of(const struct type *type, bool in_reply)
{
    if (type->shape == SHAPE_SCALAR)
        return scalar_schema(type);
    if (type->shape == SHAPE_OBJECT)
        return object_schema(type, in_reply);
    json_t *item = schema_of(type->item, in_reply);
    if (type->shape == SHAPE_MAP)
        return json_pack("{ss so}", "type", "object", "additionalProperties", item);
    json_object_set_new(item, "xml", json_pack("{ss}", "name", "item"));
    json_t *schema =
        json_pack("{ss so s{sb}}", "type", "array", "items", item, "xml", "wrapped", 1);
    if (type->max)
        json_object_set_new(schema, "maxItems", json_integer(type->max));
    return schema;
}

static json_t *content_of(const struct type *type, bool in_reply)
{
    json_t *schema = schema_of(type, in_reply);
    json_object_set_new(schema, "xml", json_pack("{ss}", "name", type->name));
    return json_pack("{s{sO} s{so}}", "application/json", "schema", schema, "application/xml",
                     "schema", schema);
}

static json_t *parameters_of(const struct operation *operation)
{
    json_t *parameters = json_array();
    for (const struct field *field = operation->input ? operation->input->fields : NULL;
         field && field->name; field++) {
        const char *place = openapi_place(operation, field);
        if (strcmp(place, "body") != 0)
            json_array_append_new(parameters,
                                  json_pack("{ss ss sb ss* so}", "name", field->name, "in", place,
                                            "required", field->flags & REQUIRED, "description",
                                            field->about, "schema", field_schema(field, false)));
    }
    if (operation->write_csv)
        json_array_append_new(parameters,
                              json_pack("{ss ss s{ss s[sss]}}", "name", "format", "in", "query",
                                        "schema", "type", "string", "enum", "json", "xml", "csv"));
    return parameters;
}

static json_t *responses_of(const struct operation *operation, struct arena *arena)
{
    json_t *content = operation->output       ? content_of(operation->output, true)
                      : operation->media_type ? json_pack("{s{}}", operation->media_type)
                                              : NULL;
    if (operation->write_csv)
        json_object_set_new(content, "text/csv", json_object());
    const char *status = arena_format(arena, "%u", operation->status ? operation->status : 200);
    return json_pack("{s{ss so*} s{ss}}", status, "description", "Done.", "content", content,
                     "default", "$ref", "#/components/responses/problem");
}

static json_t *describe(const struct operation *operation, const char *group, struct arena *arena)
{
    json_t *described = json_pack(
        "{ss ss s[s] so so}", "operationId", operation->name, "summary", operation->summary, "tags",
        group, "parameters", parameters_of(operation), "responses", responses_of(operation, arena));
    if (api_has_body_fields(operation)) {
        json_t *content = content_of(operation->input, false);
        json_t *example = json_loads(openapi_example_body(operation), 0, NULL);
        if (example)
            json_object_set_new(json_object_get(content, "application/json"), "example", example);
        json_object_set_new(described, "requestBody",
                            json_pack("{sb so}", "required", 1, "content", content));
    } else if (operation->body_type) {
        json_object_set_new(
            described, "requestBody",
            json_pack("{sb s{s{}}}", "required", 1, "content", operation->body_type));
    }
    json_object_set_new(described, "security",
                        operation->role == ROLE_ANYONE
                            ? json_array()
                            : json_pack("[{s[s]}]", "token", role_name(operation->role)));
    return described;
}

static void add_operation(json_t *paths, const struct operation *operation, const char *group,
                          struct arena *arena)
{
    char *path = arena_text(arena, operation->path);
    char *star = strchr(path, '*');
    if (star)
        memmove(star, star + 1, strlen(star));
    char *method = arena_text(arena, operation->method);
    for (char *letter = method; *letter; letter++)
        *letter += 'a' - 'A';
    if (!json_object_get(paths, path))
        json_object_set_new(paths, path, json_object());
    json_object_set_new(json_object_get(paths, path), method, describe(operation, group, arena));
}

static json_t *components(void)
{
    json_t *problem = schema_of(&api_problem_type, false);
    json_t *codes = json_array();
    for (enum problem_code code = PROBLEM_NONE + 1; code < PROBLEM_CODES; code++)
        json_array_append_new(codes, json_string(problem_kind(code)->name));
    json_object_set_new(json_object_get(json_object_get(problem, "properties"), "code"), "examples",
                        codes);
    return json_pack("{s{s{ss s{s{sO} s{so}}}} s{s{ss ss}}}", "responses", "problem", "description",
                     "An RFC 9457 problem.", "content", "application/problem+json", "schema",
                     problem, "application/problem+xml", "schema", problem, "securitySchemes",
                     "token", "type", "http", "scheme", "bearer");
}

static int append(const char *bytes, size_t length, void *out)
{
    buffer_add(out, bytes, length);
    return 0;
}

void openapi_write(struct buffer *out, struct arena *arena, const char *public_url)
{
    json_t *paths = json_object();
    for (const struct route_group *group = route_groups; group->title; group++)
        for (const struct operation *row = group->operations; row->path; row++)
            if (openapi_covers(row))
                add_operation(paths, row, group->title, arena);
    json_t *document =
        json_pack("{ss s{ss ss s{ss ss}} s[{ss}] so so}", "openapi", "3.1.0", "info", "title",
                  "Muster", "version", MUSTER_VERSION, "license", "name", "MIT", "identifier",
                  "MIT", "servers", "url", public_url, "paths", paths, "components", components());
    json_dump_callback(document, append, out, JSON_INDENT(1));
    buffer_add_char(out, '\n');
    json_decref(document);
}
