/* Reading, writing and removing files and folders. Every call blocks. A problem names the path and
 * gives the system's reason. */
#pragma once

#include "base/problem.h"
#include "base/text/span.h"

#include <sys/types.h>

/* Reads a whole file into the arena, and adds a terminating zero. A missing file is
 * PROBLEM_NOT_FOUND, and one of more than `max` bytes is PROBLEM_TOO_LARGE. */
struct problem file_read(struct arena *arena, const char *path, size_t max, struct span *content);

/* Creates the folder and any missing parents. `mode` applies only to the folder itself. */
struct problem file_make_folder(const char *path, mode_t mode);

/* Reads an open file from its current position to its end, and passes each chunk to `consume`.
 * Stops at the first problem. `path` is used only in messages. */
struct problem file_stream(int file, const char *path,
                           struct problem (*consume)(void *context, struct span chunk),
                           void *context);

/* Writes all of `bytes` to an open file. */
struct problem file_write(int file, const char *path, struct span bytes);

/* Replaces a file atomically: even after a power cut, it holds all of the old content or all of the
 * new. Only one writer at a time may replace a given path. */
struct problem file_replace(const char *path, struct span content, mode_t mode);

/* Waits until a file's content, or a folder's list of names, is on the disk. */
struct problem file_sync(const char *path);
/* Waits until a folder and everything below it is on the disk. */
struct problem file_sync_tree(const char *folder);

struct file_names {
    const char **items;
    size_t count;
};

/* Lists the names in a folder, sorted by strcmp(), in the arena. */
struct problem file_list(struct arena *arena, const char *folder, struct file_names *names);

/* Removes a file, a link, or a folder with everything in it. A missing path is not an error. */
struct problem file_remove(const char *path);

/* Opens the path and locks it with flock(), to which `kind` is passed. The lock lasts until the
 * caller closes the descriptor `lock`. With LOCK_NB, a lock that is already held gives
 * PROBLEM_ALREADY_EXISTS. */
struct problem file_lock(const char *path, int kind, int *lock);

/* Makes the problem "cannot VERB PATH: REASON" from errno. */
struct problem file_problem(const char *verb, const char *path);
