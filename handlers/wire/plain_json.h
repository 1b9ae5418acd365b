/* Reads the plain JSON that nearly every call sends straight into nodes. Jansson's own tree was
 * half of what a report cost. Whatever is not plain is left to Jansson, and so is every error. */
#pragma once

#include "base/node.h"

/* NULL for text that is not JSON, or that has an escape, an exponent, a long number, a large object
 * or more than MOST_NESTING levels. */
struct node *plain_json_read(struct arena *arena, struct span text);
