/* The wire layer converts between request and reply bodies and plain C structs. A struct type
 * describes a C value: its layout, its fields and its limits. Validation, JSON, XML and the API's
 * documentation all come from that one description, so a handler only reads and fills structs.
 *
 *   Request: bytes -> parse.h -> tree of nodes -> decode.h -> struct
 *            or, for simple JSON, bytes -> plain_json.h -> struct
 *   Reply:   struct -> encode.h -> bytes
 *
 * Types are constants, and decoded values live in the caller's arena. The layer has no locks, and
 * any thread may use it. */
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

    /* These members describe a scalar. `read` returns false for an invalid value, and may first
     * give a reason with decoder_refuse(). */
    bool (*read)(struct decoder *decoder, const struct type *type, const struct node *node,
                 void *value);
    void (*write)(struct encoder *encoder, const struct type *type, const void *value);
    const char *json_type;      /* as in JSON Schema, or NULL for any */
    const char *format;         /* as in JSON Schema, or NULL */
    const char *expected;       /* completes "must be ..."; if NULL, the limits do */
    const char *const *choices; /* ended by NULL */

    /* The bounds of a number. If `max` is not 0, it also limits the bytes of a text and the members
     * of a list or a map. */
    int64_t min;
    int64_t max;

    const char *name; /* the XML element of a root object, or of a list's members (default: item) */
    const struct field *fields; /* of an object, ended by FIELDS_END */
    /* Unless NULL, writes an object faster, as the same JSON that its fields would give. */
    void (*write_json)(struct buffer *out, const void *value);

    const struct type *item; /* the type of the values in a list or a map */
    size_t entry_size;       /* the size of a map's entry */
    size_t value_offset;     /* of the value in a map's entry */
};

enum {
    OPTIONAL = 0, /* in a reply: may be null */
    REQUIRED = 1 << 0,
    BY_POINTER = 1 << 1, /* the member points to the value, and is NULL where there is none */
    IN_PATH = 1 << 2,
    IN_QUERY = 1 << 3, /* only needed where the operation also has a body */
    /* In a reply: the member is a pointer, and where it is NULL the field is left out. */
    OMITTED_IF_NULL = 1 << 4,
};

struct field {
    const char *name;
    size_t name_length;
    size_t offset;
    const struct type *type;
    unsigned flags;
    const char *about;
    const char *fallback; /* parsed in place of an absent value; if NULL, the member stays zeroed */
};

/* These declare a field for a member of the struct `owner`. The flags may be followed by the
 * description and the default value. FIELD_AS() gives the field a name other than the member's. */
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

/* Initialisers for a struct type. TYPE(...) makes an anonymous type, and may be used only at file
 * scope. */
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
