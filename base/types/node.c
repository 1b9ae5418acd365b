#include "base/types/node.h"

#include <string.h>

struct node *node_add(struct arena *arena, struct node *parent, const char *name,
                      enum node_kind kind)
{
    struct node *node = arena_alloc(arena, 1, sizeof *node);
    node->kind = kind;
    node->name = name;
    if (parent) {
        *(parent->last ? &parent->last->next : &parent->first) = node;
        parent->last = node;
        parent->count++;
    }
    return node;
}

void node_add_text(struct arena *arena, struct node *parent, const char *name, const char *text)
{
    struct node *node = node_add(arena, parent, name, text ? NODE_TEXT : NODE_NULL);
    if (text)
        node->text = span_of(text);
}

void node_add_integer(struct arena *arena, struct node *parent, const char *name, int64_t integer)
{
    node_add(arena, parent, name, NODE_INTEGER)->integer = integer;
}

void node_add_boolean(struct arena *arena, struct node *parent, const char *name, bool truth)
{
    node_add(arena, parent, name, NODE_BOOLEAN)->truth = truth;
}

const struct node *node_find(const struct node *parent, const char *name)
{
    if (parent)
        NODE_EACH (child, parent)
            if (child->name && strcmp(child->name, name) == 0)
                return child;
    return NULL;
}
