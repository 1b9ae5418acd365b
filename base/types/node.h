/* A tree of values in an arena: what a JSON body, an XML body or a query is read into, and what a
 * template is filled from. */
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
    NODE_ELEMENT, /* XML does not say whether it is text, a list or an object: the reader decides */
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

/* Adds a last child, or with no `parent` makes a root. Names and texts are not copied. */
struct node *node_add(struct arena *arena, struct node *parent, const char *name,
                      enum node_kind kind);
/* A NULL text adds a NODE_NULL. */
void node_add_text(struct arena *arena, struct node *parent, const char *name, const char *text);
void node_add_integer(struct arena *arena, struct node *parent, const char *name, int64_t integer);
void node_add_boolean(struct arena *arena, struct node *parent, const char *name, bool truth);

/* The first child of that name, or NULL. `parent` may be NULL. */
const struct node *node_find(const struct node *parent, const char *name);
