/* Files, folders, links and locks, the same on POSIX systems and on Windows. Every call blocks. A
 * problem names the path and gives the system's reason, and is PROBLEM_NOT_FOUND for a missing
 * path.
 *
 * base/os/ is the operating system layer. Its headers are portable, and posix/ and windows/ each
 * implement them. Code that ships to players calls the system only through it.
 *
 * Paths are UTF-8, with "/" between their parts, and may be longer than Windows' 260 characters. An
 * open file is a descriptor, which child processes do not inherit. On Windows, a call that meets a
 * file which another program holds, as a virus scanner does, tries again for some seconds. */
#pragma once

#include "base/problem.h"
#include "base/text/span.h"

#include <sys/types.h>

/* Reads a whole file into the arena, and adds a terminating zero. A missing file is
 * PROBLEM_NOT_FOUND, and one of more than `max` bytes is PROBLEM_TOO_LARGE. */
struct problem file_read(struct arena *arena, const char *path, size_t max, struct span *content);

/* Replaces a file atomically: even after a power cut, it holds all of the old content or all of the
 * new. Only one writer at a time may replace a given path. Windows ignores `mode`. */
struct problem file_replace(const char *path, struct span content, mode_t mode);

/* Makes `to`, which is replaced if it exists, a copy of `from`. Where the file system can, the copy
 * is a clone, which takes no space until one of the two is written to. */
struct problem file_copy(const char *from, const char *to);

/* Open files. In these functions `path` is used only in messages, once the file is open. */

enum open_mode {
    OPEN_TO_READ,
    OPEN_TO_READ_NO_LINK, /* fails if the path's last part is a link */
    OPEN_TO_UPDATE,       /* to read and write; creates a missing file, and follows no link */
};

/* After a failure `file` is -1. */
struct problem file_open(const char *path, enum open_mode mode, int *file);
/* Creates a file to write, which must not exist yet. */
struct problem file_create(const char *path, mode_t mode, int *file);
/* Also releases a lock. -1 is ignored. */
void file_close(int file);

/* Reads up to `size` bytes at the current position. `length` is 0 only at the end of the file. */
struct problem file_read_some(int file, const char *path, void *bytes, size_t size, size_t *length);
/* Reads an open file from its current position to its end, and passes each chunk to `consume`.
 * Stops at the first problem. */
struct problem file_stream(int file, const char *path,
                           struct problem (*consume)(void *context, struct span chunk),
                           void *context);
/* Writes all of `bytes` at the current position. */
struct problem file_write(int file, const char *path, struct span bytes);

/* These work at `offset`, and leave the current position undefined. `length` is less than `size`
 * only at the end of the file. */
struct problem file_read_at(int file, const char *path, int64_t offset, void *bytes, size_t size,
                            size_t *length);
struct problem file_write_at(int file, const char *path, int64_t offset, struct span bytes);

struct problem file_size(int file, const char *path, int64_t *size);
/* Cuts the file, or extends it with zeros. */
struct problem file_resize(int file, const char *path, int64_t size);
/* Waits until what was written is on the disk. */
struct problem file_flush(int file, const char *path);

/* Paths. */

enum path_kind {
    PATH_MISSING, /* or it cannot be reached */
    PATH_FILE,
    PATH_FOLDER,
    PATH_LINK, /* on Windows, a junction too */
    PATH_OTHER,
};

struct file_status {
    enum path_kind kind;
    int64_t size;
    int64_t modified; /* in nanoseconds since 1970 */
    bool executable;  /* always false on Windows */
};

/* Describes the path itself, and not what a link there leads to. */
struct file_status file_status(const char *path);
/* Follows links. */
bool file_exists(const char *path);

/* Does nothing where the file system has no modes, so file_status() may disagree afterwards. */
struct problem file_set_executable(const char *path, bool executable);

/* Moves a file, a link or a folder within its drive, atomically. It replaces a file or a link at
 * `to`. Windows can rename a running program but not replace it, and cannot rename a folder while
 * anything in it is open. */
struct problem file_rename(const char *from, const char *to);

/* Removes a file, a link, or a folder with everything in it. A missing path is not an error. */
struct problem file_remove(const char *path);

/* Makes a symbolic link. Gives PROBLEM_UNSUPPORTED_TYPE on a drive that has none, and on Windows.
 */
struct problem file_make_link(const char *target, const char *path);
/* Returns a symbolic link's target in the arena, or "" if the path is no link. */
const char *file_read_link(struct arena *arena, const char *path);

/* Creates the folder and any missing parents. `mode` applies only to the folder itself. */
struct problem file_make_folder(const char *path, mode_t mode);

struct file_names {
    const char **items;
    size_t count;
};

/* Lists the names in a folder, sorted by strcmp(), in the arena. */
struct problem file_list(struct arena *arena, const char *folder, struct file_names *names);

/* Waits until a file's content, or a folder's list of names, is on the disk. */
struct problem file_sync(const char *path);
/* Waits until a folder and everything below it is on the disk. */
struct problem file_sync_tree(const char *folder);

/* Returns the absolute form of a path that exists, in the arena, or NULL with the reason left for
 * file_problem(). */
const char *file_absolute(struct arena *arena, const char *path);
/* Returns the path as other programs and people expect it, which on Windows is with "\". */
const char *file_native_path(struct arena *arena, const char *path);

/* Returns the bytes that this user may still write on the folder's drive, or INT64_MAX if that is
 * unknown. */
int64_t file_free_space(const char *folder);

/* Locks. These have the values of flock()'s LOCK_SH, LOCK_EX and LOCK_NB. */
enum {
    FILE_LOCK_SHARED = 1,
    FILE_LOCK_EXCLUSIVE = 2,
    FILE_LOCK_NO_WAIT = 4, /* a lock that is already held gives PROBLEM_ALREADY_EXISTS */
};

/* Locks a path that exists, which on Windows must be a file. The lock lasts until every process
 * that has the descriptor `lock` has closed it or ended. */
struct problem file_lock(const char *path, int kind, int *lock);
/* Locks a folder. Windows cannot, and locks the file `stand_in` instead, which it creates. */
struct problem file_lock_folder(const char *folder, const char *stand_in, int kind, int *lock);

/* Makes the problem "cannot VERB PATH: REASON" from the system's last error. */
struct problem file_problem(const char *verb, const char *path);
