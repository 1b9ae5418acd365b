/* Finds the files that come with a program, such as its worker. They lie beside it in a build, and
 * in PREFIX/lib/muster/ when it is installed in PREFIX/bin/. Any thread may call. */
#pragma once

#include "base/arena.h"

/* `name` is relative, such as "muster-worker". Returns the file's path in the arena, or NULL if it
 * is in neither place. */
const char *installed_find(struct arena *arena, const char *name);
