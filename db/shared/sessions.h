/* Sign-ins to the console, for a server that starts while others run. */
#pragma once

#include "base/crypto/digest.h"
#include "db/db.h"

struct session_row {
    struct digest hash; /* of the cookie */
    int64_t token;
    int64_t ends_at; /* wall time, or 0 for a session that has been ended */
};

/* Stores or ends a session, and deletes all that have ended by `wall`. */
void db_sessions_put(struct db *db, const struct session_row *row, int64_t wall);

/* Those that end first come first. */
void db_sessions_each(struct db *db, void (*visit)(void *context, const struct session_row *row),
                      void *context);
