/* Starts a helper process that is reached through a socket pair. Any thread may call. */
#pragma once

#include "base/problem.h"

#include <sys/types.h>

/* The child has its end as `descriptor`, which is 0 or 3. It gets no environment, and no other
 * descriptor but the standard ones. It has its own process group, so that Ctrl-C does not reach it.
 * `arguments` ends with NULL. The caller closes `socket`, and waits for the process. */
struct problem child_start(const char *program, const char *const *arguments, int descriptor,
                           pid_t *process, int *socket);
