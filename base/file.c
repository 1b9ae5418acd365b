#include "base/file.h"

#include "base/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 * 1024,
};

struct problem file_problem(const char *verb, const char *path)
{
    return problem_of(errno == ENOENT ? PROBLEM_NOT_FOUND : PROBLEM_UNAVAILABLE, "cannot %s %s: %s",
                      verb, path, strerror(errno));
}

static struct problem read_all(int file, const char *path, size_t most, struct buffer *bytes)
{
    for (;;) {
        const ssize_t length = read(file, buffer_room(bytes, READ_SIZE), READ_SIZE);
        if (length == 0)
            return NO_PROBLEM;
        if (length < 0 && errno != EINTR)
            return file_problem("read", path);
        bytes->length += (size_t)MAX(length, 0);
        if (bytes->length > most)
            return problem_of(PROBLEM_TOO_LARGE, "%s is larger than %zu bytes", path, most);
    }
}

struct problem file_read(struct arena *arena, const char *path, size_t most, struct span *content)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return file_problem("read", path);
    struct buffer bytes = {0};
    const struct problem problem = read_all(file, path, most, &bytes);
    if (!problem.code)
        *content = (struct span){arena_copy(arena, bytes.data, bytes.length), bytes.length};
    buffer_free(&bytes);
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
