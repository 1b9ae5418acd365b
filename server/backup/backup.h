/* Backing up, restoring and checking a data folder. All three run in the command's own process, so
 * a running server does none of the work. A backup is a copy of the database with the folder's
 * other files in one more table, and a checksum line at its end. */
#pragma once

#include "base/crypto/digest.h"
#include "base/log.h"

/* The stream to which a check writes each fault that it finds, one to a line. */
struct faults {
    FILE *stream;
    int64_t count;
};

/* Reads the whole data folder, and changes nothing. A problem means that it could not be examined.
 */
struct problem backup_check(const char *folder, struct faults *faults);

struct backup_summary {
    struct content content; /* without the checksum line */
    int64_t files;          /* beside the database */
    bool signed_releases;   /* after a restore: whether launchers depend on it */
    struct problem signing; /* after a restore: why its metadata could not be signed anew */
};

/* Replaces an earlier backup at `path`, and no other file. With NULL for `faults`, the data is not
 * checked first. */
struct problem backup_write(const char *folder, const char *path, struct faults *faults,
                            struct backup_summary *summary);

/* Returns the problem of a backup in whose data the check has found faults. */
struct problem backup_refuse_damaged(const char *what);

/* The folder must be empty or absent, and is left so after a problem. */
struct problem backup_restore(const char *folder, const char *path, int64_t wall,
                              struct backup_summary *summary);
