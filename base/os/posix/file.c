/* Open files and locks. */
#include "base/os/file.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static_assert(FILE_LOCK_SHARED == LOCK_SH && FILE_LOCK_EXCLUSIVE == LOCK_EX &&
                  FILE_LOCK_NO_WAIT == LOCK_NB,
              "the kind of a lock is passed to flock()");

struct problem file_problem(const char *verb, const char *path)
{
    return problem_of(errno == ENOENT ? PROBLEM_NOT_FOUND : PROBLEM_UNAVAILABLE, "cannot %s %s: %s",
                      verb, path, strerror(errno));
}

struct problem file_open(const char *path, enum open_mode mode, int *file)
{
    static const int flags[] = {[OPEN_TO_READ] = O_RDONLY,
                                [OPEN_TO_READ_NO_LINK] = O_RDONLY | O_NOFOLLOW,
                                [OPEN_TO_UPDATE] = O_RDWR | O_CREAT | O_NOFOLLOW};
    *file = open(path, flags[mode] | O_CLOEXEC, 0666);
    return *file < 0 ? file_problem(mode == OPEN_TO_UPDATE ? "write" : "read", path) : NO_PROBLEM;
}

struct problem file_create(const char *path, mode_t mode, int *file)
{
    *file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return *file < 0 ? file_problem("write", path) : NO_PROBLEM;
}

void file_close(int file)
{
    if (file >= 0)
        close(file);
}

struct problem file_read_some(int file, const char *path, void *bytes, size_t size, size_t *length)
{
    const ssize_t count = TEMP_FAILURE_RETRY(read(file, bytes, size));
    *length = (size_t)MAX(count, 0);
    return count < 0 ? file_problem("read", path) : NO_PROBLEM;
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

struct problem file_read_at(int file, const char *path, int64_t offset, void *bytes, size_t size,
                            size_t *length)
{
    for (*length = 0; *length < size;) {
        const ssize_t count =
            pread(file, (char *)bytes + *length, size - *length, offset + (int64_t)*length);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            return file_problem("read", path);
        *length += (size_t)MAX(count, 0);
    }
    return NO_PROBLEM;
}

struct problem file_write_at(int file, const char *path, int64_t offset, struct span bytes)
{
    for (size_t done = 0; done < bytes.length;) {
        const ssize_t length =
            pwrite(file, bytes.data + done, bytes.length - done, offset + (int64_t)done);
        if (length < 0 && errno != EINTR)
            return file_problem("write", path);
        done += (size_t)MAX(length, 0);
    }
    return NO_PROBLEM;
}

struct problem file_size(int file, const char *path, int64_t *size)
{
    struct stat status = {0};
    const int failure = fstat(file, &status);
    *size = status.st_size;
    return failure ? file_problem("read", path) : NO_PROBLEM;
}

struct problem file_resize(int file, const char *path, int64_t size)
{
    return ftruncate(file, size) == 0 ? NO_PROBLEM : file_problem("write", path);
}

struct problem file_flush(int file, const char *path)
{
    return fsync(file) == 0 ? NO_PROBLEM : file_problem("write", path);
}

struct copy_target {
    int file;
    const char *path;
};

static struct problem write_chunk(void *context, struct span chunk)
{
    const struct copy_target *target = context;
    return file_write(target->file, target->path, chunk);
}

struct problem file_copy(const char *from, const char *to)
{
    int source;
    struct copy_target target = {.path = to};
    TRY(file_open(from, OPEN_TO_READ, &source));
    unlink(to);
    struct problem problem = file_create(to, 0666, &target.file);
    if (!problem.code && ioctl(target.file, FICLONE, source) != 0)
        problem = file_stream(source, from, write_chunk, &target);
    file_close(target.file);
    file_close(source);
    return problem;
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

struct problem file_lock_folder(const char *folder, const char *stand_in, int kind, int *lock)
{
    (void)stand_in;
    return file_lock(folder, kind, lock);
}
