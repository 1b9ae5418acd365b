/* The table of commands. For the files of server/control/ alone. */
#pragma once

#include "server/control/control.h"

/* Runs a request, which is the command's words, packed. `pin` is that of pin.h, or NULL outside a
 * server. */
struct problem commands_run(const struct control_scope *scope, struct db **pin, struct span request,
                            struct buffer *out);
