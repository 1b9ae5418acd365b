/* Helps with a version that was refused. */
#pragma once

#include "base/arena.h"
#include "base/text/span.h"

/* Returns a valid version that is spelled like the invalid text, for an error message: 0.9.3-a for
 * 0.9.3a, or 1.7.3-b for b1.7.3. Returns 1.4.0 if there is none. */
const char *version_example(struct arena *arena, struct span text);
