/* The table of commands. For the files of server/control/ alone. */
#pragma once

#include "server/control/control.h"

/* Runs a request, which is the command's words, packed. */
struct problem commands_run(const struct control_scope *scope, struct span request,
                            struct buffer *out);
