#include "handlers/wire/encode.h"

#include "base/text/escape.h"

void encoder_null(struct encoder *encoder)
{
    if (encoder->syntax == SYNTAX_JSON)
        buffer_add_text(encoder->out, "null");
    else
        encoder->was_null = true;
}

void encoder_text(struct encoder *encoder, const char *text)
{
    if (!text) {
        encoder_null(encoder);
    } else if (encoder->syntax == SYNTAX_JSON) {
        buffer_add_char(encoder->out, '"');
        escape_json(encoder->out, span_of(text));
        buffer_add_char(encoder->out, '"');
    } else {
        escape_markup(encoder->out, span_of(text));
    }
}

/* `key` is a map entry's name, or NULL. */
static void write_element(struct encoder *encoder, struct span name, const char *key,
                          const struct type *type, const void *value)
{
    struct buffer *out = encoder->out;
    const size_t start = out->length;
    buffer_add_char(out, '<');
    buffer_add(out, name.data, name.length);
    if (key) {
        buffer_add_text(out, " name=\"");
        escape_markup(out, span_of(key));
        buffer_add_char(out, '"');
    }
    buffer_add_char(out, '>');
    encode_value(encoder, type, value);
    if (!encoder->was_null) {
        buffer_add_text(out, "</");
        buffer_add(out, name.data, name.length);
        buffer_add_char(out, '>');
    } else if (encoder->syntax == SYNTAX_SOAP) {
        out->length = start;
    } else {
        out->length--;
        buffer_add_text(out, " xsi:nil=\"true\"/>");
    }
    encoder->was_null = false;
}

static const void *value_of(const struct field *field, const char *owner)
{
    const void *value = owner + field->offset;
    if (field->flags & BY_POINTER)
        memcpy(&value, owner + field->offset, sizeof value);
    return value;
}

static bool is_omitted(const struct field *field, const char *owner)
{
    const void *pointer = owner;
    if (field->flags & OMITTED_IF_NULL)
        memcpy(&pointer, owner + field->offset, sizeof pointer);
    return !pointer;
}

static const char *item_of(const struct type *type, const struct array *array, size_t index,
                           const char **key)
{
    const bool is_map = type->shape == SHAPE_MAP;
    const char *item = array->items + index * (is_map ? type->entry_size : type->item->size);
    *key = NULL;
    if (is_map)
        memcpy(key, item, sizeof *key);
    return item + type->value_offset;
}

static void write_xml_object(struct encoder *encoder, const struct type *type, const void *owner)
{
    for (const struct field *field = type->fields; field->name; field++)
        if (!is_omitted(field, owner))
            write_element(encoder, (struct span){field->name, field->name_length}, NULL,
                          field->type, value_of(field, owner));
}

static void write_xml_members(struct encoder *encoder, const struct type *type, const void *value)
{
    struct array array;
    memcpy(&array, value, sizeof array);
    for (size_t i = 0; i < array.count; i++) {
        const char *key;
        const char *item = item_of(type, &array, i, &key);
        write_element(encoder, span_of(type->name ? type->name : "item"), key, type->item, item);
    }
}

static void write_json_object(struct encoder *encoder, const struct type *type, const void *owner)
{
    struct buffer *out = encoder->out;
    char opener = '{';
    for (const struct field *field = type->fields; field->name; field++) {
        if (is_omitted(field, owner))
            continue;
        const size_t length = field->name_length;
        char *bytes = buffer_reserve(out, length + 4);
        out->length += length + 4;
        bytes[0] = opener;
        bytes[1] = bytes[length + 2] = '"';
        bytes[length + 3] = ':';
        memcpy(bytes + 2, field->name, length);
        encode_value(encoder, field->type, value_of(field, owner));
        opener = ',';
    }
    if (opener == '{')
        buffer_add_char(out, '{');
    buffer_add_char(out, '}');
}

static void write_json_members(struct encoder *encoder, const struct type *type, const void *value)
{
    const bool is_map = type->shape == SHAPE_MAP;
    struct array array;
    memcpy(&array, value, sizeof array);
    buffer_add_char(encoder->out, is_map ? '{' : '[');
    for (size_t i = 0; i < array.count; i++) {
        const char *key;
        const char *item = item_of(type, &array, i, &key);
        if (i)
            buffer_add_char(encoder->out, ',');
        if (is_map) {
            encoder_text(encoder, key);
            buffer_add_char(encoder->out, ':');
        }
        encode_value(encoder, type->item, item);
    }
    buffer_add_char(encoder->out, is_map ? '}' : ']');
}

void encode_value(struct encoder *encoder, const struct type *type, const void *value)
{
    const bool json = encoder->syntax == SYNTAX_JSON;
    if (!value)
        encoder_null(encoder);
    else if (type->shape == SHAPE_SCALAR)
        type->write(encoder, type, value);
    else if (json && type->write_json)
        type->write_json(encoder->out, value);
    else if (type->shape == SHAPE_OBJECT)
        (json ? write_json_object : write_xml_object)(encoder, type, value);
    else
        (json ? write_json_members : write_xml_members)(encoder, type, value);
}

void encode(struct buffer *out, enum syntax syntax, const struct type *type, const void *value)
{
    struct encoder encoder = {out, syntax, false};
    if (syntax != SYNTAX_JSON)
        buffer_format(out, XML_DECLARATION "\n<%s xmlns:xsi=\"" XSI_NAMESPACE "\">", type->name);
    encode_value(&encoder, type, value);
    if (syntax != SYNTAX_JSON)
        buffer_format(out, "</%s>", type->name);
    buffer_add_char(out, '\n');
}
