#include "handlers/api/openapi.h"

#include "base/product.h"
#include "handlers/api/protocol.h"
#include "handlers/routes.h"

#include <ctype.h>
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

/* Where a schema is used. */
struct schema_use {
    json_t *named; /* the document's components.schemas */
    struct arena *arena;
    const char *operation;
    bool in_reply;
};

/* `field_name` names an object whose type has no name of its own. */
static json_t *schema_of(const struct schema_use *use, const struct type *type,
                         const char *field_name);

static json_t *field_schema(const struct schema_use *use, const struct field *field)
{
    json_t *schema = schema_of(use, field->type, field->name);
    json_t *kind = json_object_get(schema, "type");
    if (use->in_reply && !(field->flags & REQUIRED)) {
        if (kind)
            json_object_set_new(schema, "type", json_pack("[Os]", kind, "null"));
        else if (field->type->shape == SHAPE_OBJECT)
            schema = json_pack("{s[o{ss}]}", "anyOf", schema, "type", "null");
    }
    set_text(schema, "description", field->about);
    if (field->fallback) {
        json_t *value = json_loads(field->fallback, JSON_DECODE_ANY, NULL);
        json_object_set_new(schema, "default", value ? value : json_string(field->fallback));
    }
    return schema;
}

/* Returns "ListSpecies" for "list_species". */
static const char *capitalize(struct arena *arena, const char *name)
{
    char *result = arena_text(arena, name);
    char *end = result;
    for (const char *next = name; *next; next++)
        if (*next != '_')
            *end++ = (char)(next == name || next[-1] == '_' ? toupper(*next) : *next);
    *end = '\0';
    return result;
}

/* Enters the schema in components.schemas, and returns a reference to it. Equal schemas share a
 * name. Where a different one has the name already, the operation's name goes before it. */
static json_t *name_schema(const struct schema_use *use, const char *word, json_t *schema)
{
    const char *plain = arena_format(use->arena, "%s%s", capitalize(use->arena, word),
                                     use->in_reply ? "" : "Input");
    const char *qualified =
        arena_format(use->arena, "%s%s", capitalize(use->arena, use->operation), plain);
    const char *name = plain;
    for (int taken = 1; json_object_get(use->named, name) &&
                        !json_equal(json_object_get(use->named, name), schema);
         taken++)
        name = taken == 1 ? qualified : arena_format(use->arena, "%s%d", qualified, taken);
    json_object_set_new(use->named, name, schema);
    return json_pack("{ss+}", "$ref", "#/components/schemas/", name);
}

static json_t *object_schema(const struct schema_use *use, const struct type *type)
{
    json_t *properties = json_object();
    json_t *required = json_array();
    for (const struct field *field = type->fields; field->name; field++) {
        if (!use->in_reply && field->flags & (IN_PATH | IN_QUERY))
            continue;
        json_object_set_new(properties, field->name, field_schema(use, field));
        if (field->flags & REQUIRED)
            json_array_append_new(required, json_string(field->name));
    }
    return json_pack("{ss so so}", "type", "object", "properties", properties, "required",
                     required);
}

/* Without a format, a generated client may keep an integer in 32 bits. */
static const char *format_of(const struct type *type)
{
    if (type->format || !type->json_type)
        return type->format;
    if (strcmp(type->json_type, "integer") == 0)
        return "int64";
    return strcmp(type->json_type, "number") == 0 ? "double" : NULL;
}

static json_t *scalar_schema(const struct type *type)
{
    json_t *schema = json_object();
    set_text(schema, "type", type->json_type);
    set_text(schema, "format", format_of(type));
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

static json_t *schema_of(const struct schema_use *use, const struct type *type,
                         const char *field_name)
{
    if (type->shape == SHAPE_SCALAR)
        return scalar_schema(type);
    if (type->shape == SHAPE_OBJECT) {
        const bool has_name = type->name && strcmp(type->name, "item") != 0;
        return name_schema(use, has_name ? type->name : field_name, object_schema(use, type));
    }
    json_t *item = schema_of(use, type->item, arena_format(use->arena, "%s_item", field_name));
    if (type->shape == SHAPE_MAP)
        return json_pack("{ss so}", "type", "object", "additionalProperties", item);
    json_object_set_new(item, "xml", json_pack("{ss}", "name", "item"));
    json_t *schema =
        json_pack("{ss so s{sb}}", "type", "array", "items", item, "xml", "wrapped", 1);
    if (type->max)
        json_object_set_new(schema, "maxItems", json_integer(type->max));
    return schema;
}

static json_t *content_of(struct schema_use use, const struct type *type, bool in_reply)
{
    use.in_reply = in_reply;
    json_t *schema = schema_of(&use, type, use.operation);
    json_object_set_new(schema, "xml", json_pack("{ss}", "name", type->name));
    return json_pack("{s{sO} s{so}}", "application/json", "schema", schema, "application/xml",
                     "schema", schema);
}

static json_t *parameters_of(const struct schema_use *use, const struct operation *operation)
{
    json_t *parameters = json_array();
    for (const struct field *field = operation->input ? operation->input->fields : NULL;
         field && field->name; field++) {
        const char *place = openapi_place(operation, field);
        if (strcmp(place, "body") != 0)
            json_array_append_new(parameters,
                                  json_pack("{ss ss sb ss* so}", "name", field->name, "in", place,
                                            "required", field->flags & REQUIRED, "description",
                                            field->about, "schema", field_schema(use, field)));
    }
    if (operation->write_csv)
        json_array_append_new(parameters,
                              json_pack("{ss ss s{ss s[sss]}}", "name", "format", "in", "query",
                                        "schema", "type", "string", "enum", "json", "xml", "csv"));
    return parameters;
}

static json_t *responses_of(const struct schema_use *use, const struct operation *operation)
{
    json_t *content = operation->output       ? content_of(*use, operation->output, true)
                      : operation->media_type ? json_pack("{s{}}", operation->media_type)
                                              : NULL;
    if (operation->write_csv)
        json_object_set_new(content, "text/csv", json_object());
    const char *status =
        arena_format(use->arena, "%u", operation->status ? operation->status : 200);
    return json_pack("{s{ss so*} s{ss}}", status, "description", "Done.", "content", content,
                     "default", "$ref", "#/components/responses/problem");
}

static json_t *describe(const struct schema_use *use, const struct operation *operation,
                        const char *group)
{
    json_t *described =
        json_pack("{ss ss s[s] so so}", "operationId", operation->name, "summary",
                  operation->summary, "tags", group, "parameters", parameters_of(use, operation),
                  "responses", responses_of(use, operation));
    if (api_has_body_fields(operation)) {
        json_t *content = content_of(*use, operation->input, false);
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

static void add_operation(json_t *paths, json_t *schemas, const struct operation *operation,
                          const char *group, struct arena *arena)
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
    const struct schema_use use = {schemas, arena, operation->name};
    json_object_set_new(json_object_get(paths, path), method, describe(&use, operation, group));
}

static json_t *components(json_t *schemas, struct arena *arena)
{
    json_t *problem = object_schema(&(struct schema_use){schemas, arena, ""}, &api_problem_type);
    json_t *codes = json_array();
    for (enum problem_code code = PROBLEM_NONE + 1; code < PROBLEM_CODES; code++)
        json_array_append_new(codes, json_string(problem_kind(code)->name));
    json_object_set_new(json_object_get(json_object_get(problem, "properties"), "code"), "examples",
                        codes);
    json_t *reference =
        name_schema(&(struct schema_use){schemas, arena, "", true}, "problem", problem);
    return json_pack("{so s{s{ss s{s{sO} s{so}}}} s{s{ss ss}}}", "schemas", schemas, "responses",
                     "problem", "description", "An RFC 9457 problem.", "content",
                     "application/problem+json", "schema", reference, "application/problem+xml",
                     "schema", reference, "securitySchemes", "token", "type", "http", "scheme",
                     "bearer");
}

static int append(const char *bytes, size_t length, void *out)
{
    buffer_add(out, bytes, length);
    return 0;
}

void openapi_write(struct buffer *out, struct arena *arena, const char *public_url)
{
    json_t *paths = json_object();
    json_t *schemas = json_object();
    for (const struct route_group *group = route_groups; group->title; group++)
        for (const struct operation *row = group->operations; row->path; row++)
            if (openapi_covers(row))
                add_operation(paths, schemas, row, group->title, arena);
    json_t *document = json_pack("{ss s{ss ss s{ss ss}} s[{ss}] so so}", "openapi", "3.1.0", "info",
                                 "title", "Muster", "version", MUSTER_VERSION, "license", "name",
                                 "MIT", "identifier", "MIT", "servers", "url", public_url, "paths",
                                 paths, "components", components(schemas, arena));
    json_dump_callback(document, append, out, JSON_INDENT(1));
    buffer_add_char(out, '\n');
    json_decref(document);
}
