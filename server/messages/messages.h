/* The welcome message and the message of the day. For a worker thread. */
#pragma once

#include "db/messages.h"
#include "server/services.h"

/* Returns both messages in the arena, with a default for one that was never set. */
struct messages messages_read(const struct services *services, struct db *db, struct arena *arena);

/* Sets those that are not NULL, and then fills in the others as messages_read() would. */
struct problem messages_write(const struct services *services, struct messages *messages,
                              struct arena *arena);
