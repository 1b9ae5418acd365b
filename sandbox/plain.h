/* Plain data: Lua's booleans, numbers, strings, and tables of those. This is the form in which it
 * leaves a worker (worker/plain_value.h), and is stored and sent.
 *
 * A value is a byte for its tag, and then its content. Any thread may call. */
#pragma once

#include "base/text/span.h"
#include "formats/pack/pack.h"

/* Stored: never renumber. */
enum plain_tag {
    PLAIN_END,
    PLAIN_FALSE,
    PLAIN_TRUE,
    PLAIN_INTEGER, /* a varint, with the sign in its lowest bit */
    PLAIN_FLOAT,   /* eight bytes */
    PLAIN_STRING,  /* a varint of its length, and its bytes */
    PLAIN_TABLE,   /* keys and values in turn, and PLAIN_END. No key is a table */
};

enum {
    PLAIN_MAX_DEPTH = 16,
};

/* A whole value, or the start or the end of a table. */
struct plain_item {
    enum plain_tag tag;
    int64_t integer;
    double number; /* is also set for an integer */
    struct span string;
};

void plain_write(struct buffer *out, const struct plain_item *item);
/* Gives PLAIN_END once the bytes are damaged. */
struct plain_item plain_read(struct unpacker *from);

/* Returns whether the bytes are exactly one valid table. */
bool plain_is_table(struct span bytes);

/* Appends a valid table as a Lua literal, on one line of valid UTF-8. */
void plain_format(struct buffer *out, struct span table);
