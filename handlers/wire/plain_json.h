/* Reads the plain JSON that nearly every call sends straight into its struct, since building a tree
 * first costs more than all else that a report needs. Whatever is not plain is left to parse_json()
 * and decode(), and so is every error. */
#pragma once

#include "handlers/wire/type.h"

/* The value that decode() would give for this body, in the arena. NULL if that would refuse it or
 * need more than the body, and for an escape, an exponent, a long number, a large map or a field
 * that the type lacks. */
void *plain_json_decode(struct arena *arena, const struct type *type, struct span body);
