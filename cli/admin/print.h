/* Prints a reply of the API for a terminal. */
#pragma once

#include "base/types/node.h"

/* Prints each plain member on a line of its own, and each list of objects as a table. `arena` is
 * used for temporary strings. */
void admin_print(struct arena *arena, const struct node *reply);
