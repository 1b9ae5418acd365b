#include "base/os/file.h"

#include "base/buffer.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 * 1024,
    MAX_OPEN_FOLDERS = 16,
    /* For more files than this, one syncfs() is faster than an fsync() for each. */
    MAX_FSYNC_FILES = 100,
};

struct problem file_problem(const char *verb, const char *path)
{
    return problem_of(errno == ENOENT ? PROBLEM_NOT_FOUND : PROBLEM_UNAVAILABLE, "cannot %s %s: %s",
                      verb, path, strerror(errno));
}

struct problem file_stream(int file, const char *path,
                           struct problem (*consume)(void *context, struct span chunk),
                           void *context)
{
    char chunk[READ_SIZE];
    for (;;) {
        const ssize_t length = read(file, chunk, sizeof chunk);
        if (length == 0)
            return NO_PROBLEM;
        if (length > 0)
            TRY(consume(context, (struct span){chunk, (size_t)length}));
        else if (errno != EINTR)
            return file_problem("read", path);
    }
}

struct file_contents {
    const char *path;
    size_t max;
    struct buffer bytes;
};

static struct problem append_chunk(void *context, struct span chunk)
{
    struct file_contents *contents = context;
    buffer_add(&contents->bytes, chunk.data, chunk.length);
    if (contents->bytes.length > contents->max)
        return problem_of(PROBLEM_TOO_LARGE, "%s is larger than %zu bytes", contents->path,
                          contents->max);
    return NO_PROBLEM;
}

struct problem file_read(struct arena *arena, const char *path, size_t max, struct span *content)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return file_problem("read", path);
    struct file_contents contents = {path, max};
    const struct problem problem = file_stream(file, path, append_chunk, &contents);
    if (!problem.code)
        *content = (struct span){arena_copy(arena, contents.bytes.data, contents.bytes.length),
                                 contents.bytes.length};
    buffer_free(&contents.bytes);
    close(file);
    return problem;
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
    return NO_PROBLEM;
}

struct problem file_write(int file, const char *path, struct span bytes)
{
    for (size_t done = 0; done < bytes.length;) {
        const ssize_t length = write(file, bytes.data + done, bytes.length - done);
        if (length < 0 && errno != EINTR)
            return file_problem("write", path);
        done += (size_t)MAX(length, 0);
    }
    return NO_PROBLEM;
}

struct problem file_replace(const char *path, struct span content, mode_t mode)
{
    char temporary[PATH_MAX + sizeof ".new"];
    snprintf(temporary, sizeof temporary, "%s.new", path);
    unlink(temporary);
    const int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0)
        return file_problem("write", path);
    struct problem problem = file_write(file, path, content);
    if (!problem.code && (fsync(file) != 0 || rename(temporary, path) != 0))
        problem = file_problem("write", path);
    close(file);
    if (!problem.code)
        return file_sync(dirname(temporary));
    unlink(temporary);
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
        struct stat status;
        if (lstat(path, &status) != 0 || S_ISLNK(status.st_mode))
            continue;
        *ARENA_PUSH(arena, *found) = path;
        if (S_ISDIR(status.st_mode))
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

struct problem file_lock(const char *path, int kind, int *lock)
{
    *lock = open(path, O_RDONLY | O_CLOEXEC);
    if (*lock < 0)
        return file_problem("open", path);
    if (flock(*lock, kind) == 0)
        return NO_PROBLEM;
    const struct problem problem = errno == EWOULDBLOCK
                                       ? problem_of(PROBLEM_ALREADY_EXISTS, "%s is in use", path)
                                       : file_problem("lock", path);
    close(*lock);
    *lock = -1;
    return problem;
}
