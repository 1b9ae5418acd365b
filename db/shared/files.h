/* The files that a shared database holds in place of a data folder, by their paths in one. The
 * write lock does not guard them, so a large upload holds up no other write. */
#pragma once

#include "base/text/span.h"
#include "db/db.h"

/* Starts a transaction that may change files, on a reader's connection. */
void db_files_begin(struct db *db);

/* Waits some seconds for a lock that one transaction of all servers can hold. */
void db_files_lock(struct db *db);

/* Stores the file at `source`, unless there is one with that path. */
void db_files_add(struct db *db, const char *path, const char *source, bool is_kept);

struct stored_file {
    const char *path;
    int64_t size;
    bool is_kept;
};

struct stored_files {
    struct stored_file *items;
    size_t count;
};

/* Returns false if there is no such file. */
bool db_files_find(struct db *db, const char *path, struct stored_file *file);

/* Lists the kept files whose paths start with the prefix, in the arena. */
struct stored_files db_files_kept(struct db *db, struct arena *arena, const char *prefix);

/* Writes a file's bytes to a new file at `target`. Returns any problem, also the database's. */
struct problem db_files_copy_out(struct db *db, const struct stored_file *file, const char *target);

/* Returns false if there is no such file. */
bool db_files_keep(struct db *db, const char *path);
void db_files_delete(struct db *db, const char *path);

/* Deletes the files that are not kept, and more than a day old. */
void db_files_drop_abandoned(struct db *db);
