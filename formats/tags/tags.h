/* Perenthia's tags: {OBJ|PROP|3756|"X"|45}. A tag is a name, a type and values. Numbers, True and
 * False are bare. A string is quoted and has no escapes: it ends at the first even-numbered quote,
 * counting the opening one, that | or } follows.
 *
 * The reader is a state machine that takes one byte at a time, so a stream may arrive in chunks
 * that are cut anywhere. The server and libmuster share this code. */
#pragma once

#include "base/buffer.h"
#include "base/types/value.h"

enum {
    TAG_MAX_VALUES = 256,
    TAG_MAX_BYTES = 1024 * 1024,
};

struct tag {
    const char *name; /* the reader converts it to capitals */
    const char *type; /* also in capitals; empty if a value follows the name */
    const struct value *values;
    size_t count;
    uint64_t offset; /* of its opening brace in the stream */
};

struct tag_error {
    const char *reason; /* a static string, or NULL if there is no error */
    uint64_t tag_offset;
    uint64_t offset; /* of the invalid byte or value */
};

/* A zeroed reader is at the start of a stream. Callers read only its error. Only one thread at a
 * time may use a reader. */
struct tag_reader {
    struct tag_error fault;
    enum {
        TAG_OUTSIDE,
        TAG_BEFORE_FIELD,
        TAG_IN_WORD,
        TAG_IN_STRING,
    } state;
    uint64_t offset;
    uint64_t field_offset;
    bool even_quotes;    /* the current string has had an even number of quotes so far */
    size_t mark_length;  /* the bytes of a byte order mark that have been read so far */
    struct buffer texts; /* the tag's name, type and strings; the starts below are offsets in it */
    size_t field_start;
    size_t fields;
    size_t type_start;
    size_t starts[TAG_MAX_VALUES];
    struct value values[TAG_MAX_VALUES];
    struct tag tag;
};

/* Consumes bytes from `piece` up to the end of the next tag, and returns that tag, which is valid
 * until the next call. Returns NULL when `piece` is used up, or on an error. After an error the
 * reader consumes nothing more. */
const struct tag *tag_read(struct tag_reader *reader, struct span *piece);

/* Call this at the end of the stream. Returns false if there was an error, or if the last tag is
 * unfinished. */
bool tag_reader_finish(struct tag_reader *reader);
void tag_reader_free(struct tag_reader *reader);

/* Appends the tag and returns NULL. If the format cannot represent the tag, appends nothing and
 * returns the reason as a static string. */
const char *tag_write(struct buffer *out, const struct tag *tag);

/* Returns the text, or if a tag cannot carry its quotes, a copy in which each has become ”. */
const char *tag_carriable(struct arena *arena, const char *text);

/* Returns an id as tags carry it: as a number if it spells one, and otherwise as a string. */
struct value tag_id_value(const char *id);
