/* A tree of values in an arena. JSON bodies, XML bodies and query strings are parsed into such a
 * tree, and templates are rendered from one. */
#pragma once

#include "base/text/span.h"

enum node_kind {
    NODE_NULL,
    NODE_BOOLEAN,
    NODE_INTEGER,
    NODE_NUMBER,
    NODE_TEXT,
    NODE_LIST,
    NODE_OBJECT,
    NODE_ELEMENT, /* an XML element: the decoder decides whether it is text, a list or an object */
};

struct node {
    enum node_kind kind;
    const char *name; /* in an object or element; otherwise NULL */
    union {
        bool truth;
        int64_t integer;
        double number;
        struct span text; /* of NODE_TEXT and NODE_ELEMENT; terminated, but may hold zero bytes */
    };
    struct node *first; /* children */
    struct node *last;
    struct node *next;
    size_t count;
    const char *space;       /* a root element's namespace, or NULL */
    struct node *attributes; /* an element's, by local name, or NULL */
};

#define NODE_EACH(child, parent) \
    for (const struct node *child = (parent)->first; child; child = child->next)

/* Appends a child to `parent`, or makes a root if `parent` is NULL. None of these functions copies
 * a name or a text. */
struct node *node_add(struct arena *arena, struct node *parent, const char *name,
                      enum node_kind kind);
/* A NULL text adds a NODE_NULL. */
void node_add_text(struct arena *arena, struct node *parent, const char *name, const char *text);
void node_add_integer(struct arena *arena, struct node *parent, const char *name, int64_t integer);
void node_add_boolean(struct arena *arena, struct node *parent, const char *name, bool truth);

/* Returns the first child with that name, or NULL. `parent` may be NULL. */
const struct node *node_find(const struct node *parent, const char *name);
