/* Types describe C values to the wire. From one description come validation, JSON, XML and the
 * API's documents, so a handler only ever sees and fills plain structs. */
#pragma once

#include "base/buffer.h"
#include "base/types/node.h"

struct decoder;
struct encoder;

enum shape {
    SHAPE_SCALAR,
    SHAPE_OBJECT, /* a struct */
    SHAPE_LIST,   /* an ARRAY_OF */
    SHAPE_MAP,    /* an ARRAY_OF structs whose first member is a `const char *` name */
};

struct type {
    enum shape shape;
    size_t size;

    /* A scalar. `read` may explain a refusal with decoder_refuse(). */
    bool (*read)(struct decoder *decoder, const struct type *type, const struct node *node,
                 void *value);
    void (*write)(struct encoder *encoder, const struct type *type, const void *value);
    const char *json_type;      /* as in JSON Schema, or NULL for any */
    const char *format;         /* as in JSON Schema, or NULL */
    const char *expected;       /* completes "must be ...". NULL for a number: its bounds say it */
    const char *const *choices; /* ended by NULL */

    /* The bounds of a number. `most` also bounds a text's bytes and a list's or a map's count. */
    int64_t min;
    int64_t max;

    const char *name;           /* in XML: an object's root, or a list's members if not <item> */
    const struct field *fields; /* an object's, ended by FIELDS_END */

    const struct type *item; /* a list's or a map's */
    size_t entry_size;       /* a map's */
    size_t value_offset;
};

enum {
    OPTIONAL = 0, /* in a reply: may be null */
    REQUIRED = 1 << 0,
    BY_POINTER = 1 << 1, /* the member points to the value, and is NULL where there is none */
    IN_PATH = 1 << 2,
    IN_QUERY = 1 << 3, /* only needed where the operation also has a body */
};

struct field {
    const char *name;
    size_t name_length;
    size_t offset;
    const struct type *type;
    unsigned flags;
    const char *about;
    const char *fallback; /* what an absent value is read as. Otherwise it stays zeroed */
};

/* The flags may be followed by `about` and `fallback`. */
#define FIELD_AS(wire_name, owner, member, field_type, ...) \
    { \
        .name = wire_name, .name_length = sizeof wire_name - 1, .offset = offsetof(owner, member), \
        .type = (field_type), .flags = __VA_ARGS__ \
    }
#define FIELD(owner, member, field_type, ...) \
    FIELD_AS(#member, owner, member, field_type, __VA_ARGS__)
#define FIELDS_END \
    { \
        0 \
    }

/* Initialisers. TYPE(...) makes a type without a name of its own, at file scope. */
#define OBJECT_OF(owner, root, field_list) \
    .shape = SHAPE_OBJECT, .size = sizeof(owner), .name = (root), .fields = (field_list)
#define LIST_OF(item_type) .shape = SHAPE_LIST, .size = sizeof(struct array), .item = (item_type)
#define MAP_OF(entry, member, item_type) \
    .shape = SHAPE_MAP, .size = sizeof(struct array), .item = (item_type), \
    .entry_size = sizeof(entry), .value_offset = offsetof(entry, member)
#define TYPE(...) (&(const struct type){__VA_ARGS__})

/* The layout of every ARRAY_OF. */
struct array {
    char *items;
    size_t count;
};
