#include "handlers/wire/rectangle.h"

#include "handlers/wire/decode.h"
#include "handlers/wire/encode.h"
#include "handlers/wire/scalars.h"

const struct type type_coordinate = {INTEGER_FROM(-MAX_COORDINATE, MAX_COORDINATE)};
const struct type type_extent = {INTEGER_FROM(1, 2 * MAX_COORDINATE + 1)};

static SCALAR_READER(read_level)
{
    struct span word;
    *(int64_t *)value = EVERY_LEVEL;
    return (scalar_word(node, &word) && span_is(word, "all")) ||
           scalar_read_integer(decoder, type, node, value);
}

static SCALAR_WRITER(write_level)
{
    if (*(const int64_t *)value == EVERY_LEVEL)
        encoder_null(encoder);
    else
        scalar_write_integer(encoder, type, value);
}

const struct type type_level = {.size = sizeof(int64_t),
                                .read = read_level,
                                .write = write_level,
                                .json_type = "integer",
                                .min = -MAX_COORDINATE,
                                .max = MAX_COORDINATE};

struct rectangle_holder {
    struct rectangle rectangle;
};

static const struct field fields[] = {RECTANGLE_FIELDS(struct rectangle_holder, 0), FIELDS_END};
static const struct type object_type = {OBJECT_OF(struct rectangle_holder, "rectangle", fields)};

static SCALAR_READER(read_rectangle)
{
    struct span text;
    if (!scalar_word(node, &text))
        return decoder_read_here(decoder, &object_type, node, value);
    const char *error = rectangle_parse(text, value);
    return !error || decoder_refuse(decoder, error);
}

static SCALAR_WRITER(write_rectangle)
{
    encode_value(encoder, &object_type, value);
}

const struct type type_rectangle = {.size = sizeof(struct rectangle),
                                    .read = read_rectangle,
                                    .write = write_rectangle,
                                    .expected =
                                        "an object with x, y, width, height and, if wanted, z"};
