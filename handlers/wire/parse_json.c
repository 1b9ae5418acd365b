/* Builds a tree of nodes from JSON, with Jansson. */
#include "base/text/utf8.h"
#include "handlers/wire/parse.h"

#include <jansson.h>

static const enum node_kind kinds[] = {
    [JSON_OBJECT] = NODE_OBJECT,   [JSON_ARRAY] = NODE_LIST,  [JSON_STRING] = NODE_TEXT,
    [JSON_INTEGER] = NODE_INTEGER, [JSON_REAL] = NODE_NUMBER, [JSON_TRUE] = NODE_BOOLEAN,
    [JSON_FALSE] = NODE_BOOLEAN,   [JSON_NULL] = NODE_NULL,
};

/* Returns NULL if the value is nested too deeply. */
static struct node *convert(struct arena *arena, struct node *parent, const char *name,
                            json_t *json, size_t depth)
{
    struct node *node = node_add(arena, parent, name, kinds[json_typeof(json)]);
    if (depth > MAX_NESTING)
        return NULL;
    switch (node->kind) {
    case NODE_OBJECT:
        for (void *each = json_object_iter(json); each; each = json_object_iter_next(json, each))
            if (!convert(arena, node, arena_text(arena, json_object_iter_key(each)),
                         json_object_iter_value(each), depth + 1))
                return NULL;
        break;
    case NODE_LIST:
        for (size_t i = 0; i < json_array_size(json); i++)
            if (!convert(arena, node, NULL, json_array_get(json, i), depth + 1))
                return NULL;
        break;
    case NODE_TEXT:
        node->text.length = json_string_length(json);
        node->text.data = arena_copy(arena, json_string_value(json), node->text.length);
        break;
    case NODE_INTEGER:
        node->integer = json_integer_value(json);
        break;
    case NODE_NUMBER:
        node->number = json_real_value(json);
        break;
    default:
        node->truth = json_is_true(json);
    }
    return node;
}

struct problem parse_json(struct arena *arena, struct span bytes, struct node **root)
{
    const size_t flags = JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL | JSON_DECODE_ANY;
    const struct span text = utf8_from_saved(arena, bytes);
    json_error_t error;
    json_t *json = json_loadb(text.data, text.length, flags, &error);
    /* An integer that overflows is parsed again as a real number. The error can then name its
     * field, and an unknown field can be ignored. */
    if (!json && json_error_code(&error) == json_error_numeric_overflow)
        json = json_loadb(text.data, text.length, flags | JSON_DECODE_INT_AS_REAL, &error);
    if (!json)
        return problem_of(PROBLEM_MALFORMED, "the body is not valid JSON: line %d, column %d: %s",
                          error.line, error.column,
                          json_error_code(&error) == json_error_invalid_utf8 ? "this is not UTF-8"
                                                                             : error.text);
    *root = convert(arena, NULL, NULL, json, 1);
    json_decref(json);
    if (!*root)
        return problem_of(PROBLEM_MALFORMED, "the body is nested more than %d deep", MAX_NESTING);
    return NO_PROBLEM;
}
