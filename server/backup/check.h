/* The parts of a check. For the files of server/backup/ alone. */
#pragma once

#include "db/db.h"
#include "server/backup/backup.h"

struct check {
    struct db *db;
    const char *folder;
    struct faults *faults;
};

/* Outside a transaction. Of an older format, only the structure and the files are checked. */
void check_all(struct db *db, const char *folder, struct faults *faults);

PRINTF_LIKE(2) void check_fault(const struct check *check, const char *format, ...);
/* Names the database's failure, if it has one, as a fault in `what`, and lets reading go on. */
bool check_read(const struct check *check, const char *what);

void check_records(struct check *check);
/* Each stored file against the hash that is its name. */
void check_release_files(const struct check *check);
/* The signed metadata, and that each release has its files. */
void check_releases(const struct check *check);
