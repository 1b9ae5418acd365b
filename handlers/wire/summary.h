/* Summarises a value as one short text, for a table cell or a log line. Results are in the
 * arena. */
#pragma once

#include "base/types/node.h"

/* Joins a list's members with commas, and an object's values with spaces. Null gives "". A text of
 * more than `max` characters is cut, and ends in an ellipsis. */
const char *summary_of(struct arena *arena, const struct node *node, size_t max);

/* Cuts a plain text in the same way. NULL gives "". */
const char *summary_of_text(struct arena *arena, const char *text, size_t max);

/* Turns a name such as "old_age" into a label such as "Old age". */
const char *summary_label(struct arena *arena, const char *name);
