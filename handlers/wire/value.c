#include "handlers/wire/value.h"

#include "handlers/wire/encode.h"
#include "handlers/wire/scalars.h"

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

const struct type type_value = {.size = sizeof(struct value),
                                .read = read_value,
                                .write = write_value,
                                .expected = "a string, a number or a boolean"};
