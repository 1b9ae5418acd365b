/* Reading a data folder whose server may or may not run. For the files of server/backup/ alone. */
#pragma once

#include "db/db.h"

struct source {
    struct db *db;
    int folder_lock; /* a descriptor that makes a starting server wait, or -1 */
};

struct problem source_open(const char *folder, struct source *source);
void source_close(const struct source *source);
