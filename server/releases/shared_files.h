/* The release files in a database that several servers share. A server's own folders (blob_store.h)
 * are then only a cache of them. Any thread may call, but each call waits for the database, on a
 * connection of its own. */
#pragma once

#include "base/crypto/digest.h"
#include "db/shared/files.h"

enum blob_kind {
    BLOB_FILE,
    BLOB_BLOCK,
};

struct shared_files;

struct shared_files *shared_files_open(const char *location);
void shared_files_close(struct shared_files *files);

struct shared_path {
    char text[sizeof "releases/blocks/" + DIGEST_TEXT_SIZE];
};

/* Returns a file's path in the database. With NULL for `name`, what all of that kind start with. */
struct shared_path shared_files_path(enum blob_kind kind, const struct digest *name);

/* Returns a connection, in a transaction that may change files. */
struct db *shared_files_begin(struct shared_files *files);
/* Commits, and takes the connection back. */
struct problem shared_files_commit(struct shared_files *files, struct db *db);

/* Stores the file at `source`. A block is kept at once, and a file once a release lists it. */
struct problem shared_files_add(struct shared_files *files, enum blob_kind kind,
                                const struct digest *name, const char *source);

/* Gives PROBLEM_NOT_FOUND if there is no such file. The result has no path. */
struct problem shared_files_find(struct shared_files *files, enum blob_kind kind,
                                 const struct digest *name, struct stored_file *file);

/* Copies a file that was found to `target`, by way of `draft`, unless `target` exists by then. */
struct problem shared_files_fetch(struct shared_files *files, enum blob_kind kind,
                                  const struct digest *name, const char *draft, const char *target);
