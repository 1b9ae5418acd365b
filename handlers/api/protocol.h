/* The REST protocol: JSON or XML in and out, CSV where an operation has it, and RFC 9457 problems.
 */
#pragma once

#include "handlers/core/operation.h"

extern const struct protocol api_protocol;

/* The type of a problem document, for the OpenAPI document. */
extern const struct type api_problem_type;

/* Returns the body. If Content-Type says that it is UTF-16 and it has no byte order mark, it is
 * converted to UTF-8 in the arena. A body with a mark is left for utf8_from_saved(). */
struct span api_body(struct call *call);

/* Parses the body into a tree, for an operation that reads more than its declared input. */
struct problem api_parse_body(struct call *call, struct node **body);

/* Whether any of the operation's input comes in a JSON or XML body. */
bool api_has_body_fields(const struct operation *operation);
