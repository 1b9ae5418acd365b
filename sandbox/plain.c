#include "sandbox/plain.h"

#include "base/text/utf8.h"

#include <ctype.h>
#include <math.h>

void plain_write(struct buffer *out, const struct plain_item *item)
{
    buffer_add_char(out, (char)item->tag);
    uint64_t bits = (uint64_t)item->integer << 1;
    if (item->tag == PLAIN_INTEGER) {
        pack_number(out, item->integer < 0 ? ~bits : bits);
    } else if (item->tag == PLAIN_FLOAT) {
        memcpy(&bits, &item->number, sizeof bits);
        pack_hash(out, bits);
    } else if (item->tag == PLAIN_STRING) {
        pack_number(out, item->string.length);
        buffer_add(out, item->string.data, item->string.length);
    }
}

struct plain_item plain_read(struct unpacker *from)
{
    const uint64_t tag = unpack_number(from);
    from->damaged |= tag > PLAIN_TABLE;
    struct plain_item item = {(enum plain_tag)MIN(tag, PLAIN_TABLE)};
    if (tag == PLAIN_INTEGER) {
        const uint64_t bits = unpack_number(from);
        item.integer = (int64_t)(bits & 1 ? ~(bits >> 1) : bits >> 1);
        item.number = (double)item.integer;
    } else if (tag == PLAIN_FLOAT) {
        const uint64_t bits = unpack_hash(from);
        memcpy(&item.number, &bits, sizeof bits);
    } else if (tag == PLAIN_STRING) {
        item.string.length = unpack_number(from);
        item.string.data = unpack_in_place(from, item.string.length);
    }
    return from->damaged ? (struct plain_item){PLAIN_END} : item;
}

bool plain_is_table(struct span bytes)
{
    struct unpacker from = {span_bytes(bytes), bytes.length};
    if (plain_read(&from).tag != PLAIN_TABLE)
        return false;
    for (int depth = 1; depth;) {
        const struct plain_item key = plain_read(&from);
        const enum plain_tag value = key.tag ? plain_read(&from).tag : PLAIN_END;
        depth += key.tag ? value == PLAIN_TABLE : -1;
        if ((key.tag && !value) || key.tag == PLAIN_TABLE || isnan(key.number) ||
            depth > PLAIN_MAX_DEPTH)
            return false;
    }
    return !from.damaged && !from.left;
}

static void format_string(struct buffer *out, struct span rest)
{
    buffer_add_char(out, '"');
    while (rest.length) {
        uint32_t character = 0;
        size_t step = utf8_next(rest, &character);
        if (!step || utf8_is_control(character) || character == '"' || character == '\\') {
            buffer_format(out, "\\%03u", span_bytes(rest)[0]);
            step = 1;
        } else {
            buffer_add(out, rest.data, step);
        }
        rest = (struct span){rest.data + step, rest.length - step};
    }
    buffer_add_char(out, '"');
}

static void format_scalar(struct buffer *out, const struct plain_item *item)
{
    if (item->tag == PLAIN_STRING)
        format_string(out, item->string);
    else if (item->tag == PLAIN_INTEGER)
        buffer_add_integer(out, item->integer);
    else if (item->tag == PLAIN_FLOAT)
        buffer_format(out, "%.14g", item->number);
    else
        buffer_add_text(out, item->tag == PLAIN_TRUE ? "true" : "false");
}

static void format_key(struct buffer *out, const struct plain_item *key)
{
    const uint8_t *bytes = span_bytes(key->string);
    bool is_word = key->string.length && !isdigit(bytes[0]);
    for (size_t i = 0; i < key->string.length; i++)
        is_word &= isalnum(bytes[i]) || bytes[i] == '_';
    if (is_word) {
        buffer_add(out, bytes, key->string.length);
    } else {
        buffer_add_char(out, '[');
        format_scalar(out, key);
        buffer_add_char(out, ']');
    }
    buffer_add_text(out, " = ");
}

void plain_format(struct buffer *out, struct span table)
{
    struct unpacker from = {span_bytes(table) + 1, table.length - 1};
    buffer_add_char(out, '{');
    for (bool is_first = true; from.left;) {
        const struct plain_item key = plain_read(&from);
        if (!key.tag) {
            buffer_add_text(out, is_first ? "}" : " }");
            is_first = false;
            continue;
        }
        buffer_add_text(out, is_first ? " " : ", ");
        format_key(out, &key);
        const struct plain_item value = plain_read(&from);
        is_first = value.tag == PLAIN_TABLE;
        if (is_first)
            buffer_add_char(out, '{');
        else
            format_scalar(out, &value);
    }
}
