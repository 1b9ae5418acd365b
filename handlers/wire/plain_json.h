/* A fast path that decodes simple JSON directly into its struct. Nearly every request is simple,
 * and building a tree would cost more than all the other work of a report. Any other body,
 * including every invalid one, is left to parse_json() and decode(). */
#pragma once

#include "handlers/wire/type.h"

/* Returns the struct that decode() would fill for this body, in the arena. Returns NULL if decode()
 * would refuse the body, or would need the path, the query or a default value. Also returns NULL
 * for an escape, an exponent, a long number, a large map or an unknown field. */
void *plain_json_decode(struct arena *arena, const struct type *type, struct span body);
