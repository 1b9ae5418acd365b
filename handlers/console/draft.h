/* A draft is the values of a form as one text, a query string, which the sign-in page carries for
 * an admin whose session has ended. Results are in the arena. */
#pragma once

#include "base/types/node.h"

/* Leaves out the form key, which is of no use to a new session. */
const char *draft_pack(struct arena *arena, const struct node *form);

/* Returns an object of texts. It takes any input, and skips what is not NAME=VALUE. */
struct node *draft_unpack(struct arena *arena, struct span draft);
