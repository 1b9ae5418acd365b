/* The OpenAPI 3.1 document, made from the table of operations. */
#pragma once

#include "handlers/core/operation.h"

void openapi_write(struct buffer *out, struct arena *arena, const char *public_url);

/* Whether the operation is part of the documented API. */
bool openapi_covers(const struct operation *operation);

/* The body in the operation's example, or an empty text. */
const char *openapi_example_body(const struct operation *operation);

/* Where a field of the operation's input goes: "path", "query" or "body". */
const char *openapi_place(const struct operation *operation, const struct field *field);
