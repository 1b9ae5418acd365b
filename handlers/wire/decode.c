#include "handlers/wire/decode.h"

#include "handlers/wire/scalars.h"

#include <inttypes.h>

enum {
    MAX_QUOTED = 60,
};

/* One step of the path from the root to the current value. The steps are linked on the C stack, and
 * are formatted only for an error. */
struct decode_path {
    const struct decode_path *outer;
    const char *name; /* NULL in a list */
    size_t index;
};

static const char *format_path(struct arena *arena, const struct decode_path *step)
{
    if (!step)
        return "";
    const char *outer = format_path(arena, step->outer);
    return step->name ? arena_format(arena, "%s%s%s", outer, outer[0] ? "." : "", step->name)
                      : arena_format(arena, "%s[%zu]", outer, step->index);
}

bool decoder_refuse(struct decoder *decoder, const char *reason)
{
    const char *path = format_path(decoder->arena, decoder->path);
    if (!decoder->problem->code)
        *decoder->problem = problem_in(path, PROBLEM_INVALID_FIELD, "%s %s", path, reason);
    return false;
}

const char *decode_expectation(struct arena *arena, const struct type *type)
{
    if (type->shape != SHAPE_SCALAR)
        return type->shape == SHAPE_LIST ? "a list" : "an object";
    if (type->expected)
        return type->expected;
    if (type->choices) {
        const char *list = type->choices[0];
        for (size_t i = 1; type->choices[i]; i++)
            list = arena_format(arena, "%s%s%s", list, type->choices[i + 1] ? ", " : " or ",
                                type->choices[i]);
        return list;
    }
    const char *kind = strcmp(type->json_type, "integer") == 0 ? "a whole number" : "a number";
    if (type->min == INT64_MIN)
        return kind;
    if (type->max == INT64_MAX)
        return arena_format(arena, "%s, %" PRId64 " or more", kind, type->min);
    return arena_format(arena, "%s from %" PRId64 " to %" PRId64, kind, type->min, type->max);
}

static const char *describe_node(struct arena *arena, const struct node *node)
{
    struct span text;
    if (scalar_text(node, &text))
        return arena_format(arena, "\"%.*s%s\"", MAX_QUOTED, text.data,
                            text.length > MAX_QUOTED ? "..." : "");
    switch (node->kind) {
    case NODE_NULL:
        return "null";
    case NODE_BOOLEAN:
        return node->truth ? "true" : "false";
    case NODE_INTEGER:
        return arena_format(arena, "the number %" PRId64, node->integer);
    case NODE_NUMBER:
        return arena_format(arena, "the number %.15g", node->number);
    default:
        return node->kind == NODE_LIST ? "a list" : "an object";
    }
}

static bool is_blank_element(const struct node *node)
{
    return node->kind == NODE_ELEMENT && !node->first && !span_trim(node->text).length;
}

static bool is_container(const struct node *node, enum node_kind kind)
{
    return node->kind == kind || is_blank_element(node) ||
           (node->kind == NODE_ELEMENT && node->first);
}

static bool read_at(struct decoder *decoder, struct decode_path step, const struct type *type,
                    const struct node *node, void *value)
{
    step.outer = decoder->path;
    decoder->path = &step;
    const bool valid = decoder_read_here(decoder, type, node, value);
    decoder->path = step.outer;
    return valid;
}

bool decoder_read(struct decoder *decoder, const char *name, const struct type *type,
                  const struct node *node, void *value)
{
    return read_at(decoder, (struct decode_path){.name = name}, type, node, value);
}

static bool refuse_field(struct decoder *decoder, const struct field *field, const char *reason)
{
    const struct decode_path step = {decoder->path, field->name, 0};
    decoder->path = &step;
    decoder_refuse(decoder, reason);
    decoder->path = step.outer;
    return false;
}

/* A query gives a list by repeating its name, as in a=1&a=2. */
static const struct node *collect_repeated(struct arena *arena, const struct node *query,
                                           const char *name)
{
    struct node *list = node_add(arena, NULL, name, NODE_LIST);
    NODE_EACH (each, query)
        if (strcmp(each->name, name) == 0)
            node_add(arena, list, NULL, NODE_TEXT)->text = each->text;
    return list;
}

/* XML serialisers write an unset value as an empty element. Such an element counts as absent,
 * except in a free-text field, where the empty string is a valid value. */
static bool is_unset_element(const struct field *field, const struct node *node)
{
    return is_blank_element(node) && !(field->flags & REQUIRED) &&
           field->type->read != scalar_read_text;
}

void *decoder_field_address(struct decoder *decoder, const struct field *field, char *owner)
{
    if (!(field->flags & BY_POINTER))
        return owner + field->offset;
    void *value = arena_alloc(decoder->arena, 1, field->type->size);
    memcpy(owner + field->offset, &value, sizeof value);
    return value;
}

static bool read_field(struct decoder *decoder, const struct field *field,
                       const struct node *parent, bool is_query, char *owner)
{
    const struct node *node = node_find(parent, field->name);
    if (node && is_query && field->type->shape == SHAPE_LIST)
        node = collect_repeated(decoder->arena, parent, field->name);
    else if (node && (is_query || parent->kind == NODE_ELEMENT) &&
             node_find(&(struct node){.first = node->next}, field->name))
        return refuse_field(decoder, field, "is given twice");

    const bool absent = !node || node->kind == NODE_NULL || is_unset_element(field, node);
    if (absent && field->flags & REQUIRED)
        return refuse_field(decoder, field,
                            arena_format(decoder->arena, "is missing: it must be %s",
                                         decode_expectation(decoder->arena, field->type)));
    if (absent && !field->fallback)
        return true;
    const struct node default_node = {NODE_TEXT, .text = span_of(absent ? field->fallback : "")};
    return decoder_read(decoder, field->name, field->type, absent ? &default_node : node,
                        decoder_field_address(decoder, field, owner));
}

static bool read_object(struct decoder *decoder, const struct type *type, const struct node *node,
                        void *value)
{
    if (!is_container(node, NODE_OBJECT))
        return false;
    for (const struct field *field = type->fields; field->name; field++)
        if (!read_field(decoder, field, node, false, value))
            return false;
    return true;
}

static bool read_entry(struct decoder *decoder, const struct type *type, const struct node *member,
                       bool in_xml, char *entry)
{
    const struct node *attribute = node_find(member->attributes, "name");
    const char *name = in_xml && attribute ? attribute->text.data : member->name;
    if (in_xml && !attribute && strcmp(name, "item") == 0)
        return decoder_refuse(decoder, "has an <item> without a name attribute");
    memcpy(entry, &name, sizeof name);
    return decoder_read(decoder, name, type->item, member, entry + type->value_offset);
}

static bool read_members(struct decoder *decoder, const struct type *type, const struct node *node,
                         void *value)
{
    const bool is_map = type->shape == SHAPE_MAP;
    const bool in_xml = node->kind == NODE_ELEMENT;
    if (!is_container(node, is_map ? NODE_OBJECT : NODE_LIST))
        return false;
    if (type->max && node->count > (size_t)type->max)
        return decoder_refuse(decoder,
                              arena_format(decoder->arena, "has %zu members, and may have %" PRId64,
                                           node->count, type->max));

    const size_t size = is_map ? type->entry_size : type->item->size;
    struct array array = {arena_alloc(decoder->arena, node->count, size), 0};
    NODE_EACH (member, node) {
        char *item = array.items + array.count * size;
        if (!is_map && in_xml && strcmp(member->name, "item") != 0)
            return decoder_refuse(decoder, "must hold only <item> elements");
        if (is_map ? !read_entry(decoder, type, member, in_xml, item)
                   : !read_at(decoder, (struct decode_path){.index = array.count}, type->item,
                              member, item))
            return false;
        array.count++;
    }
    memcpy(value, &array, sizeof array);
    return true;
}

bool decoder_read_here(struct decoder *decoder, const struct type *type, const struct node *node,
                       void *value)
{
    const bool valid = type->shape == SHAPE_SCALAR   ? type->read(decoder, type, node, value)
                       : type->shape == SHAPE_OBJECT ? read_object(decoder, type, node, value)
                                                     : read_members(decoder, type, node, value);
    if (!valid && !decoder->problem->code)
        decoder_refuse(decoder, arena_format(decoder->arena, "must be %s, not %s",
                                             decode_expectation(decoder->arena, type),
                                             describe_node(decoder->arena, node)));
    return valid;
}

struct problem decode(struct arena *arena, const struct type *type, const struct sources *sources,
                      void *value)
{
    if (sources->body && !is_container(sources->body, NODE_OBJECT))
        return problem_of(PROBLEM_MALFORMED, "the body must be an object with fields, not %s",
                          describe_node(arena, sources->body));
    struct problem problem = NO_PROBLEM;
    struct decoder decoder = {arena, NULL, &problem};
    for (const struct field *field = type->fields; field->name && !problem.code; field++) {
        const bool in_path = field->flags & IN_PATH;
        const bool in_query = !in_path && (field->flags & IN_QUERY || !sources->body);
        const struct node *parent = in_path    ? sources->path
                                    : in_query ? sources->query
                                               : sources->body;
        decoder.in_url = in_path || in_query;
        read_field(&decoder, field, parent, in_query, value);
    }
    return problem;
}
