/* JSON files and replies that are read or written whole, as Jansson's trees. */
#pragma once

#include "base/buffer.h"
#include "base/problem.h"
#include "base/text/span.h"

#include <jansson.h>

/* Parses an object, lends it to `read`, and frees it. `read` returns NULL, or the end of a sentence
 * that starts with `what`. A problem is PROBLEM_MALFORMED. */
struct problem document_read(struct span bytes, const char *what,
                             const char *(*read)(json_t *document, void *context), void *context);

/* A string member, or "". It lives as long as the tree. */
struct span document_text(const json_t *object, const char *name);

/* A whole number that is 0 or more and that JavaScript holds exactly, or -1. */
int64_t document_count(const json_t *object, const char *name);

/* Compact, with sorted keys and terminated. Frees the tree. */
struct span document_write(struct arena *arena, json_t *document);

/* For JSON that is written without a tree: adds `before` as it is, and `text` as a string. */
void document_add_text(struct buffer *out, const char *before, const char *text);

/* The canonical form that TUF signs. False if the tree holds a fraction. */
bool document_canonical(struct buffer *out, json_t *value);
