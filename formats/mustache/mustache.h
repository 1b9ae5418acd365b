/* Mustache templates, with partials and inheritance as in the public specification, but without
 * lambdas. {{name}} escapes for HTML and XML, including the apostrophe. Null, false, 0, an empty
 * text and an empty list count as false.
 *
 * scan.c splits a template into tokens, templates.c nests them into a tree, and render.c walks that
 * tree with a tree of nodes as its data. One thread fills a set. After that the set is only read,
 * so any number of threads may render from it without a lock. */
#pragma once

#include "base/buffer.h"
#include "base/problem.h"
#include "base/types/node.h"

struct mustache_template {
    const char *name;
    const char *file; /* for messages */
    const struct mustache_token *tokens;
};

/* A set of templates that may include each other by name. A zeroed set is empty. */
struct mustache_set {
    struct arena arena;
    ARRAY_OF(struct mustache_template) all;
};

/* Parses and adds a template, replacing any with the same name. A problem gives the file and the
 * line. `name`, `file` and `source` are not copied, and must outlive the set. */
struct problem mustache_add(struct mustache_set *templates, const char *name, const char *file,
                            struct span source);

/* Returns a problem if a template includes one that is not in the set. Such an include would render
 * as nothing. */
struct problem mustache_check(const struct mustache_set *templates);

/* Returns NULL if the set has no template of that name. */
const struct mustache_template *mustache_find(const struct mustache_set *templates,
                                              const char *name);

/* Appends the rendered template to `out`. Fails only for an unknown name, or for templates that
 * include each other recursively without end. */
struct problem mustache_render(const struct mustache_set *templates, const char *name,
                               const struct node *view, struct buffer *out);

void mustache_free(struct mustache_set *templates);
