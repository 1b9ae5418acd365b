/* The functions of file.h that work on paths: folders, links, modes and names. */
#include "base/os/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    MAX_OPEN_FOLDERS = 16,
    /* For more files than this, one syncfs() is faster than an fsync() for each. */
    MAX_FSYNC_FILES = 100,
};

struct file_status file_status(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return (struct file_status){PATH_MISSING};
    const enum path_kind kind = S_ISREG(status.st_mode)   ? PATH_FILE
                                : S_ISDIR(status.st_mode) ? PATH_FOLDER
                                : S_ISLNK(status.st_mode) ? PATH_LINK
                                                          : PATH_OTHER;
    const int64_t seconds = MAX(MIN(status.st_mtim.tv_sec, UINT32_MAX), 0);
    return (struct file_status){kind, status.st_size, seconds * 1000000000 + status.st_mtim.tv_nsec,
                                (status.st_mode & S_IXUSR) != 0};
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* FAT, exFAT and network drives each refuse modes and links with a different one of these. */
static bool is_unsupported(int error)
{
    return error == EPERM || error == EOPNOTSUPP || error == ENOSYS;
}

struct problem file_set_executable(const char *path, bool executable)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return file_problem("read", path);
    /* Whoever may read it may run it, so the umask that it was made under still holds. */
    const mode_t mode = (status.st_mode & 0666) | (executable ? (status.st_mode & 0444) >> 2 : 0);
    if (mode == (status.st_mode & 0777) || chmod(path, mode) == 0 || is_unsupported(errno))
        return NO_PROBLEM;
    return file_problem("set the mode of", path);
}

struct problem file_rename(const char *from, const char *to)
{
    return rename(from, to) == 0 ? NO_PROBLEM : file_problem("write", to);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

struct problem file_remove(const char *path)
{
    if (nftw(path, remove_one, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT)
        return NO_PROBLEM;
    return file_problem("remove", path);
}

struct problem file_make_link(const char *target, const char *path)
{
    if (symlink(target, path) == 0)
        return NO_PROBLEM;
    const bool unsupported = is_unsupported(errno);
    struct problem problem = file_problem("make the link", path);
    if (unsupported)
        problem.code = PROBLEM_UNSUPPORTED_TYPE;
    return problem;
}

const char *file_read_link(struct arena *arena, const char *path)
{
    char target[PATH_MAX];
    const ssize_t length = readlink(path, target, sizeof target);
    return arena_copy(arena, target, (size_t)MAX(length, 0));
}

struct problem file_make_folder(const char *path, mode_t mode)
{
    char partial[PATH_MAX];
    const size_t length = strlen(path);
    for (size_t end = 1; end <= length; end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        const bool last = path[end + strspn(path + end, "/")] == '\0';
        errno = ENAMETOOLONG;
        if (!span_copy((struct span){path, end}, partial, sizeof partial) ||
            (mkdir(partial, last ? mode : 0777) != 0 && errno != EEXIST))
            return file_problem("make the folder", path);
    }
    struct stat made;
    errno = ENOTDIR;
    return stat(path, &made) == 0 && S_ISDIR(made.st_mode) ? NO_PROBLEM
                                                           : file_problem("make the folder", path);
}

struct problem file_list(struct arena *arena, const char *folder, struct file_names *names)
{
    *names = (struct file_names){0};
    DIR *listing = opendir(folder);
    if (!listing)
        return file_problem("read the folder", folder);
    for (const struct dirent *each; (errno = 0, each = readdir(listing));)
        if (strcmp(each->d_name, ".") != 0 && strcmp(each->d_name, "..") != 0) {
            const char *name = arena_text(arena, each->d_name);
            *ARENA_PUSH(arena, *names) = name;
        }
    const struct problem problem = errno ? file_problem("read the folder", folder) : NO_PROBLEM;
    closedir(listing);
    memory_sort(names->items, names->count, sizeof *names->items, memory_compare_strings);
    return problem;
}

static struct problem sync_with(int (*sync)(int), const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const struct problem problem =
        file < 0 || sync(file) != 0 ? file_problem("write", path) : NO_PROBLEM;
    if (file >= 0)
        close(file);
    return problem;
}

struct problem file_sync(const char *path)
{
    return sync_with(fsync, path);
}

/* Adds the paths of the files and folders below `folder`. Stops once there are more than
 * MAX_FSYNC_FILES. */
static struct problem list_tree(struct arena *arena, const char *folder, struct file_names *found)
{
    struct file_names names;
    TRY(file_list(arena, folder, &names));
    for (size_t i = 0; i < names.count && found->count <= MAX_FSYNC_FILES; i++) {
        const char *path = arena_format(arena, "%s/%s", folder, names.items[i]);
        const enum path_kind kind = file_status(path).kind;
        if (kind != PATH_FILE && kind != PATH_FOLDER)
            continue;
        *ARENA_PUSH(arena, *found) = path;
        if (kind == PATH_FOLDER)
            TRY(list_tree(arena, path, found));
    }
    return NO_PROBLEM;
}

struct problem file_sync_tree(const char *folder)
{
    struct arena arena = {0};
    struct file_names found = {0};
    struct problem problem = list_tree(&arena, folder, &found);
    const bool many = found.count > MAX_FSYNC_FILES;
    for (size_t i = 0; i < found.count && !many && !problem.code; i++)
        problem = file_sync(found.items[i]);
    arena_free(&arena);
    return problem.code ? problem : sync_with(many ? syncfs : fsync, folder);
}

const char *file_absolute(struct arena *arena, const char *path)
{
    char real[PATH_MAX];
    return realpath(path, real) ? arena_text(arena, real) : NULL;
}

const char *file_native_path(struct arena *arena, const char *path)
{
    return arena_text(arena, path);
}

int64_t file_free_space(const char *folder)
{
    struct statvfs disk;
    return statvfs(folder, &disk) == 0 ? (int64_t)(disk.f_bavail * disk.f_frsize) : INT64_MAX;
}
