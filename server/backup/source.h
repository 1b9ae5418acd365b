/* Reading a data folder whose server may or may not run. For the files of server/backup/ alone. */
#pragma once

#include "db/db.h"

struct source {
    struct db *db;
    int turn; /* while it is open, a server that starts has to wait; or -1 */
};

struct problem source_open(const char *folder, struct source *source);
void source_close(const struct source *source);
