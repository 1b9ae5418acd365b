/* Commands on a data folder, which work whether or not its server runs. One connection does all
 * writes, so a running server carries the command out itself, and is reached through a Unix socket
 * in the folder. Otherwise the caller locks the folder and runs the command itself. A new command
 * is a row in commands.c. */
#pragma once

#include "base/buffer.h"
#include "server/access/tokens.h"

struct control;

/* What a command may use: the parts that need no settings. */
struct control_scope {
    const char *folder;
    struct store *store; /* started */
    struct tokens *tokens;
};

/* For the server, which owns the folder. Commands run one at a time, on a thread of their own. */
struct problem control_open(const struct control_scope *scope, struct control **control);
/* Finishes the command under way. */
void control_close(struct control *control);

/* For the command line. With a shared `database`, which is otherwise NULL, the folder is not used,
 * and the command runs in the caller's process. `words` are the command's name and its arguments,
 * ended by NULL. Adds what the command prints to `out`. */
struct problem control_call(const char *folder, const char *database, const char *const *words,
                            struct buffer *out);

/* The same, for a command that prints nothing. Does nothing unless a server runs. */
struct problem control_tell(const char *folder, const char *const *words);
