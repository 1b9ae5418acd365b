/* Mustache templates, with partials and inheritance, as in the public specification. {{name}}
 * escapes for HTML and XML, the apostrophe too. There are no lambdas.
 *
 * Null, false, 0, an empty text and an empty list count as false. */
#pragma once

#include "base/buffer.h"
#include "base/problem.h"
#include "base/types/node.h"

struct mustache_template {
    const char *name;
    const char *file; /* for messages */
    const struct piece *pieces;
};

/* Templates that may include each other by name. A zeroed set is empty. Once it is filled, any
 * thread may render from it. */
struct mustache_set {
    struct arena arena;
    ARRAY_OF(struct mustache_template) all;
};

/* Adds a template, or replaces that of the same name. A problem gives the file and the line. The
 * texts must outlive the set. */
struct problem mustache_add(struct mustache_set *templates, const char *name, const char *file,
                            struct span source);

/* Finds an include of a template that is not in the set, which would render as nothing. */
struct problem mustache_check(const struct mustache_set *templates);

const struct mustache_template *mustache_find(const struct mustache_set *templates,
                                              const char *name);

/* Fails only for an unknown name, and for templates that include each other without end. */
struct problem mustache_render(const struct mustache_set *templates, const char *name,
                               const struct node *view, struct buffer *out);

void mustache_free(struct mustache_set *templates);
