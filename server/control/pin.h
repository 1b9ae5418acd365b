/* A server that started on a full disk locks other processes out of its database. A backup or a
 * check then has the server pin the database's file: bring it up to date, and leave it unchanged
 * while the command reads it. The server goes on storing, in the write-ahead log.
 *
 * The command holds the lock on the data folder itself for that time. The server learns from it
 * when the command has ended, even by a kill, and it keeps a new server from starting meanwhile. */
#pragma once

#include "server/control/control.h"

/* For the command. Waits for the folder's lock. The file stays pinned until `lock` is passed to
 * file_close(), which must also be done after a problem. */
struct problem pin_request(const char *folder, int *lock);

/* These two are for the control thread. `pin` is NULL while the file is not pinned. */
struct problem pin_take(const struct control_scope *scope, struct db **pin);
/* Ends the pin if its command has ended. With `wait`, waits for that. */
void pin_release(const char *folder, bool wait, struct db **pin);
