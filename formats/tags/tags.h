/* Perenthia's tags: {OBJ|PROP|3756|"X"|45}. A tag is a name, a type and values. Numbers, True and
 * False are bare. A string is quoted and has no escapes: it ends at the first even-numbered quote,
 * counting the opening one, that | or } follows. */
#pragma once

#include "base/buffer.h"
#include "base/types/value.h"

enum {
    TAG_MAX_VALUES = 256,
    TAG_MAX_BYTES = 1024 * 1024,
};

struct tag {
    const char *name; /* read in capitals */
    const char *type; /* likewise; empty where a value follows the name */
    const struct value *values;
    size_t count;
    uint64_t offset; /* of its opening brace in the stream */
};

struct tag_fault {
    const char *reason; /* a constant; NULL while all is well */
    uint64_t tag_offset;
    uint64_t offset; /* of the byte or the value at fault */
};

/* Zeroed, it stands at the start of a stream. One thread at a time. */
struct tag_reader {
    struct tag_fault fault;
    enum {
        TAG_OUTSIDE,
        TAG_BEFORE_FIELD,
        TAG_IN_WORD,
        TAG_IN_STRING,
    } state;
    uint64_t offset;
    uint64_t field_offset;
    bool even_quotes;   /* so far, in the current string */
    size_t mark_length; /* of a byte order mark that has begun */
    struct buffer texts;
    size_t field_start;
    size_t fields;
    size_t type_start;
    size_t starts[TAG_MAX_VALUES];
    struct value values[TAG_MAX_VALUES];
    struct tag tag;
};

/* Takes bytes from `piece` up to the end of the next tag, which lasts until the next call. NULL
 * once the piece is used up, or on a fault, after which nothing more is read. */
const struct tag *tag_read(struct tag_reader *reader, struct span *piece);

/* At the stream's end. False on a fault, which an unfinished tag is. */
bool tag_reader_finish(struct tag_reader *reader);
void tag_reader_free(struct tag_reader *reader);

/* Adds the tag and returns NULL, or adds nothing and returns why the format cannot carry it. */
const char *tag_write(struct buffer *out, const struct tag *tag);
