/* Helpers for JSON files and replies that are read or written whole with Jansson. Request bodies
 * and the server's replies go through handlers/wire/ instead. */
#pragma once

#include "base/buffer.h"
#include "base/problem.h"
#include "base/text/span.h"

#include <jansson.h>

/* Parses a JSON object, passes it to `read`, and frees it. `read` returns NULL, or an error that
 * completes a sentence starting with `what`. A problem is PROBLEM_MALFORMED. */
struct problem document_read(struct span bytes, const char *what,
                             const char *(*read)(json_t *document, void *context), void *context);

/* Returns a string member, or "" if there is none. The text is zero-terminated, and lives as long
 * as the tree. */
struct span document_text(const json_t *object, const char *name);

/* Returns an integer member from 0 to 2^53, the range that JavaScript holds exactly. Returns -1 for
 * anything else. */
int64_t document_count(const json_t *object, const char *name);

/* Writes the tree into the arena as compact, zero-terminated JSON with sorted keys, and frees the
 * tree. */
struct span document_write(struct arena *arena, json_t *document);

/* Appends `before` as it is, and then `text` as a JSON string. This is for JSON that is written
 * without a tree. */
void document_add_text(struct buffer *out, const char *before, const char *text);

/* Appends the canonical JSON that TUF signs. Returns false if the tree contains a floating-point
 * number, which that form forbids. */
bool document_canonical(struct buffer *out, json_t *value);
