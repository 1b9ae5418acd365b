#include "handlers/wire/encode.h"

#include "base/escape.h"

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

static void write_object(struct encoder *encoder, const struct type *type, const char *owner)
{
    const bool json = encoder->syntax == SYNTAX_JSON;
    for (const struct field *field = type->fields; field->name; field++) {
        const void *value = owner + field->offset;
        if (field->flags & BY_POINTER)
            memcpy(&value, owner + field->offset, sizeof value);
        if (!json) {
            write_element(encoder, (struct span){field->name, field->name_length}, NULL,
                          field->type, value);
            continue;
        }
        char *room = buffer_room(encoder->out, field->name_length + 4);
        room[0] = field == type->fields ? '{' : ',';
        room[1] = '"';
        memcpy(room + 2, field->name, field->name_length);
        room[field->name_length + 2] = '"';
        room[field->name_length + 3] = ':';
        encoder->out->length += field->name_length + 4;
        encode_value(encoder, field->type, value);
    }
    if (json)
        buffer_add_text(encoder->out, type->fields->name ? "}" : "{}");
}

static void write_members(struct encoder *encoder, const struct type *type, const void *value)
{
    const bool json = encoder->syntax == SYNTAX_JSON;
    const bool is_map = type->shape == SHAPE_MAP;
    struct array array;
    memcpy(&array, value, sizeof array);
    if (json)
        buffer_add_char(encoder->out, is_map ? '{' : '[');
    for (size_t i = 0; i < array.count; i++) {
        const char *item = array.items + i * (is_map ? type->entry_size : type->item->size);
        const char *key = NULL;
        if (is_map)
            memcpy(&key, item, sizeof key);
        if (!json) {
            write_element(encoder, span_of(type->name ? type->name : "item"), key, type->item,
                          item + type->value_offset);
            continue;
        }
        if (i)
            buffer_add_char(encoder->out, ',');
        if (is_map) {
            encoder_text(encoder, key);
            buffer_add_char(encoder->out, ':');
        }
        encode_value(encoder, type->item, item + type->value_offset);
    }
    if (json)
        buffer_add_char(encoder->out, is_map ? '}' : ']');
}

void encode_value(struct encoder *encoder, const struct type *type, const void *value)
{
    if (!value)
        encoder_null(encoder);
    else if (type->shape == SHAPE_SCALAR)
        type->write(encoder, type, value);
    else if (type->shape == SHAPE_OBJECT)
        write_object(encoder, type, value);
    else
        write_members(encoder, type, value);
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
