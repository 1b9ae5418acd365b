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

/* Writes one fault. */
PRINTF_LIKE(2) void check_fault(const struct check *check, const char *format, ...);
/* If a query has failed, reports that as a fault in `what`, clears it and returns false. */
bool check_read(const struct check *check, const char *what);

/* Checks that every packed or parsed record can be read. */
void check_records(struct check *check);
/* Keeps the server from pruning the folder's releases until the returned lock is passed to
 * file_close(). Call it before reading the database. */
int check_lock_releases(const char *folder);
/* Checks each stored file against its hash, which is its name. */
void check_release_files(const struct check *check);
/* Checks the signed metadata, and that each release has its files. */
void check_releases(const struct check *check);
