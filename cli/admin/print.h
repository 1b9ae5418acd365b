/* A reply for a terminal: its values a line each, and a list of objects as a table. */
#pragma once

#include "base/types/node.h"

void admin_print(struct arena *arena, const struct node *reply);
