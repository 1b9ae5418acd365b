/* Backing up, restoring and checking a shared database. Each goes by way of a temporary data
 * folder, so a backup is the same for both engines. See backup.h. */
#pragma once

#include "server/backup/backup.h"

/* The temporary folder stands beside `path`. */
struct problem backup_write_shared(const char *database, const char *path, struct faults *faults,
                                   struct backup_summary *summary);

/* For these two it is in $TMPDIR, or else in /var/tmp. The database of a restore must be empty, and
 * is left so after a problem. */
struct problem backup_restore_shared(const char *database, const char *path, int64_t wall,
                                     struct backup_summary *summary);
struct problem backup_check_shared(const char *database, struct faults *faults);
