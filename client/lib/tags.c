/* libmuster's public tag functions, which wrap formats/tags/tags.h. */
#include "formats/tags/tags.h"
#include "client/lib/muster.h"

#include <stdlib.h>

struct muster_tag_reader {
    struct tag_reader inner;
    struct muster_value values[TAG_MAX_VALUES];
};

static struct muster_value to_public(struct value value)
{
    switch (value.kind) {
    case VALUE_BOOLEAN:
        return (struct muster_value){MUSTER_BOOLEAN, .integer = value.truth};
    case VALUE_INTEGER:
        return (struct muster_value){MUSTER_INTEGER, value.integer, (double)value.integer};
    case VALUE_NUMBER:
        return (struct muster_value){MUSTER_NUMBER, .number = value.number};
    default:
        return (struct muster_value){MUSTER_STRING, .string = value.text};
    }
}

static struct value from_public(const struct muster_value *value)
{
    switch (value->kind) {
    case MUSTER_BOOLEAN:
        return (struct value){VALUE_BOOLEAN, .truth = value->integer != 0};
    case MUSTER_INTEGER:
        return (struct value){VALUE_INTEGER, .integer = value->integer};
    case MUSTER_NUMBER:
        return value_of_number(value->number);
    case MUSTER_STRING:
        return (struct value){VALUE_TEXT, .text = value->string};
    default:
        return (struct value){VALUE_NONE};
    }
}

struct muster_tag_reader *muster_tag_reader_new(void)
{
    return memory_alloc(1, sizeof(struct muster_tag_reader));
}

void muster_tag_reader_free(struct muster_tag_reader *reader)
{
    if (reader)
        tag_reader_free(&reader->inner);
    free(reader);
}

bool muster_tag_reader_feed(struct muster_tag_reader *reader, const void *bytes, size_t length,
                            void (*on_tag)(void *context, const struct muster_tag *tag),
                            void *context)
{
    struct span piece = {bytes, length};
    for (const struct tag *tag; (tag = tag_read(&reader->inner, &piece));) {
        for (size_t i = 0; i < tag->count; i++)
            reader->values[i] = to_public(tag->values[i]);
        on_tag(context, &(struct muster_tag){tag->name, tag->type, reader->values, tag->count});
    }
    return !reader->inner.fault.reason;
}

bool muster_tag_reader_finish(struct muster_tag_reader *reader)
{
    return tag_reader_finish(&reader->inner);
}

const char *muster_tag_reader_error(const struct muster_tag_reader *reader, uint64_t *offset)
{
    if (offset)
        *offset = reader->inner.fault.tag_offset;
    return reader->inner.fault.reason;
}

const char *muster_tag_write(char *text, size_t size, const struct muster_tag *tag)
{
    struct value values[TAG_MAX_VALUES];
    for (size_t i = 0; i < MIN(tag->count, COUNT_OF(values)); i++)
        values[i] = from_public(&tag->values[i]);
    struct buffer written = {0};
    const char *error =
        tag_write(&written, &(struct tag){tag->name, tag->type, values, tag->count});
    const size_t used = strnlen(text, size);
    if (!error && !span_copy((struct span){written.data, written.length}, text + used, size - used))
        error = "the tag does not fit";
    buffer_free(&written);
    return error;
}
