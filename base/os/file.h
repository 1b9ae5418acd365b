/* Whole files and folders. Problems name the path and the system's reason. */
#pragma once

#include "base/problem.h"
#include "base/text/span.h"

#include <sys/types.h>

/* Reads at most `most` bytes into the arena, terminated. A missing file is PROBLEM_NOT_FOUND. */
struct problem file_read(struct arena *arena, const char *path, size_t max, struct span *content);

/* Makes the folder, and those above it, where they are missing. `mode` is for the last. */
struct problem file_make_folder(const char *path, mode_t mode);

/* Gives each piece of an open file to `take`, from where it stands to its end. */
struct problem file_stream(int file, const char *path,
                           struct problem (*take)(void *context, struct span piece), void *context);

/* Writes all of `bytes` to an open file. */
struct problem file_write(int file, const char *path, struct span bytes);

/* Even after a power cut, the path holds all of the old content or all of the new. One writer at a
 * time. */
struct problem file_replace(const char *path, struct span content, mode_t mode);

/* Waits until a file's content, or a folder's list of names, is on the disk. */
struct problem file_sync(const char *path);
/* The same for a folder and all that is in it. */
struct problem file_sync_tree(const char *folder);

struct file_names {
    const char **items;
    size_t count;
};

/* For memory_sort() on texts: by their bytes. */
int file_order_names(const void *a, const void *b);

/* The names in a folder, sorted by their bytes. */
struct problem file_list(struct arena *arena, const char *folder, struct file_names *names);

/* Removes a file, a link, or a folder with all that is in it. What is absent is no problem. */
struct problem file_remove(const char *path);

/* Opens the path and takes flock()'s `kind` of lock, which lasts until `lock` is closed. With
 * LOCK_NB, a lock that another holds is PROBLEM_ALREADY_EXISTS. */
struct problem file_lock(const char *path, int kind, int *lock);

/* "cannot VERB PATH: " and the reason in errno. */
struct problem file_problem(const char *verb, const char *path);
