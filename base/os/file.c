/* The functions of file.h that are built from its others, and so are the same on every system. */
#include "base/os/file.h"

#include "base/buffer.h"

enum {
    READ_SIZE = 64 * 1024,
};

struct problem file_stream(int file, const char *path,
                           struct problem (*consume)(void *context, struct span chunk),
                           void *context)
{
    char chunk[READ_SIZE];
    for (;;) {
        size_t length;
        TRY(file_read_some(file, path, chunk, sizeof chunk, &length));
        if (length == 0)
            return NO_PROBLEM;
        TRY(consume(context, (struct span){chunk, length}));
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
    int file;
    TRY(file_open(path, OPEN_TO_READ, &file));
    struct file_contents contents = {path, max};
    const struct problem problem = file_stream(file, path, append_chunk, &contents);
    if (!problem.code)
        *content = (struct span){arena_copy(arena, contents.bytes.data, contents.bytes.length),
                                 contents.bytes.length};
    buffer_free(&contents.bytes);
    file_close(file);
    return problem;
}

static struct problem write_new(const char *temporary, const char *path, struct span content,
                                mode_t mode)
{
    int file;
    file_remove(temporary);
    TRY(file_create(temporary, mode, &file));
    struct problem problem = file_write(file, path, content);
    if (!problem.code)
        problem = file_flush(file, path);
    file_close(file);
    return problem.code ? problem : file_rename(temporary, path);
}

struct problem file_replace(const char *path, struct span content, mode_t mode)
{
    struct arena arena = {0};
    const char *temporary = arena_format(&arena, "%s.new", path);
    const char *slash = strrchr(path, '/');
    struct problem problem = write_new(temporary, path, content, mode);
    if (problem.code)
        file_remove(temporary);
    else
        problem = file_sync(slash ? arena_copy(&arena, path, (size_t)(slash - path) + 1) : ".");
    arena_free(&arena);
    return problem;
}
