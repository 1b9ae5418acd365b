/* A value as one short text, for a table's cell or a line of a log. */
#pragma once

#include "base/types/node.h"

/* Members are joined by commas, and an object's values by spaces. Null is empty. Beyond `most`
 * characters it is cut, with an ellipsis. */
const char *summary_of(struct arena *arena, const struct node *node, size_t max);

/* "old_age" as "Old age". */
const char *summary_label(struct arena *arena, const char *name);
