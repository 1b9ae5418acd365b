/* The streaming reader of tags. */
#include "base/text/utf8.h"
#include "formats/tags/tags.h"

static void fail(struct tag_reader *reader, uint64_t offset, const char *reason)
{
    const uint64_t tag_offset = reader->state == TAG_OUTSIDE ? offset : reader->tag.offset;
    reader->fault = (struct tag_error){reason, tag_offset, offset};
}

static bool is_space(char byte)
{
    return !span_trim((struct span){&byte, 1}).length;
}

static struct span current_field(const struct tag_reader *reader)
{
    return (struct span){reader->texts.data + reader->field_start,
                         reader->texts.length - reader->field_start};
}

static void add_value(struct tag_reader *reader, struct value value)
{
    if (reader->tag.count == TAG_MAX_VALUES) {
        fail(reader, reader->field_offset, "a tag has at most 256 values");
        return;
    }
    reader->starts[reader->tag.count] = reader->field_start;
    reader->values[reader->tag.count++] = value;
}

/* Stores the field, in capitals, as the tag's name or type. Returns false if it is not a plain
 * word. */
static bool store_keyword(struct tag_reader *reader, struct span word)
{
    char *letters = reader->texts.data + reader->field_start;
    for (size_t i = 0; i < word.length; i++) {
        if (letters[i] >= 'a' && letters[i] <= 'z')
            letters[i] -= 'a' - 'A';
        const bool is_digit = letters[i] >= '0' && letters[i] <= '9';
        if (!(letters[i] >= 'A' && letters[i] <= 'Z') && letters[i] != '_' && !(i && is_digit))
            return false;
    }
    reader->texts.length = reader->field_start + word.length;
    buffer_add_char(&reader->texts, '\0');
    /* Until a type is read, the type is the empty string at the name's terminating zero. */
    reader->type_start = reader->fields ? reader->field_start : word.length;
    return true;
}

static void end_word(struct tag_reader *reader)
{
    const struct span word = span_trim(current_field(reader));
    const struct value value = value_of_word(word);
    if (reader->fields && value.kind)
        add_value(reader, value);
    else if (reader->fields > 1)
        fail(reader, reader->field_offset,
             "a value must be a number, True, False or a string in double quotes");
    else if (value.kind || !store_keyword(reader, word))
        fail(reader, reader->field_offset, "a tag's name and type must be plain words");
}

static void end_string(struct tag_reader *reader)
{
    reader->texts.length--; /* the closing quote */
    const struct span text = current_field(reader);
    const size_t valid = strnlen(text.data, utf8_valid_length(text));
    if (valid < text.length)
        fail(reader, reader->field_offset + 1 + valid, "a string must be UTF-8 without zero bytes");
    else
        add_value(reader, (struct value){VALUE_TEXT});
    buffer_add_char(&reader->texts, '\0');
}

static void read_outside(struct tag_reader *reader, char byte)
{
    if (byte == UTF8_BYTE_ORDER_MARK[reader->mark_length]) {
        reader->mark_length = (reader->mark_length + 1) % (sizeof UTF8_BYTE_ORDER_MARK - 1);
    } else if (reader->mark_length || (byte != '{' && !is_space(byte))) {
        fail(reader, reader->offset - reader->mark_length, "a tag must start with {");
    } else if (byte == '{') {
        reader->tag = (struct tag){.offset = reader->offset};
        reader->texts.length = reader->fields = 0;
        reader->state = TAG_BEFORE_FIELD;
    }
}

static void read_before_field(struct tag_reader *reader, char byte)
{
    reader->field_offset = reader->offset;
    reader->field_start = reader->texts.length;
    if (byte == '|' || byte == '}') {
        fail(reader, reader->offset, "a field is empty");
    } else if (byte == '"' && reader->fields) {
        reader->even_quotes = false;
        reader->state = TAG_IN_STRING;
    } else if (!is_space(byte)) {
        buffer_add_char(&reader->texts, byte);
        reader->state = TAG_IN_WORD;
    }
}

static void read_in_field(struct tag_reader *reader, char byte)
{
    const bool in_string = reader->state == TAG_IN_STRING;
    const bool may_end =
        !in_string || (reader->even_quotes && reader->texts.data[reader->texts.length - 1] == '"');
    if (may_end && (byte == '|' || byte == '}')) {
        (in_string ? end_string : end_word)(reader);
        reader->fields++;
        reader->state = byte == '|' ? TAG_BEFORE_FIELD : TAG_OUTSIDE;
    } else if (!in_string && byte == '{') {
        fail(reader, reader->offset, "the tag is not closed with } before the next one");
    } else {
        reader->even_quotes ^= byte == '"';
        buffer_add_char(&reader->texts, byte);
    }
}

/* Turns offsets into pointers. This must wait for the end of the tag, because the buffer moves as
 * it grows. */
static const struct tag *finish_tag(struct tag_reader *reader)
{
    reader->tag.name = reader->texts.data;
    reader->tag.type = reader->texts.data + reader->type_start;
    reader->tag.values = reader->values;
    for (size_t i = 0; i < reader->tag.count; i++)
        if (reader->values[i].kind == VALUE_TEXT)
            reader->values[i].text = reader->texts.data + reader->starts[i];
    return &reader->tag;
}

const struct tag *tag_read(struct tag_reader *reader, struct span *piece)
{
    while (piece->length && !reader->fault.reason) {
        const char byte = *piece->data++;
        piece->length--;
        const bool was_inside = reader->state != TAG_OUTSIDE;
        if (!was_inside)
            read_outside(reader, byte);
        else if (reader->offset - reader->tag.offset >= TAG_MAX_BYTES)
            fail(reader, reader->offset, "a tag has at most 1 MiB");
        else if (reader->state == TAG_BEFORE_FIELD)
            read_before_field(reader, byte);
        else
            read_in_field(reader, byte);
        reader->offset++;
        if (was_inside && reader->state == TAG_OUTSIDE && !reader->fault.reason)
            return finish_tag(reader);
    }
    return NULL;
}

bool tag_reader_finish(struct tag_reader *reader)
{
    if (reader->fault.reason)
        return false;
    if (reader->state == TAG_IN_STRING)
        fail(reader, reader->field_offset,
             "a string never ends: that takes an even-numbered quote followed by | or }");
    else if (reader->state != TAG_OUTSIDE)
        fail(reader, reader->offset, "the tag is not closed with }");
    else if (reader->mark_length)
        read_outside(reader, '\0');
    return !reader->fault.reason;
}

void tag_reader_free(struct tag_reader *reader)
{
    buffer_free(&reader->texts);
}
