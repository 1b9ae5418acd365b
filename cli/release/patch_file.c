#include "cli/release/patch_file.h"

#include "base/os/file.h"
#include "formats/chunks/patch.h"

#include <stdlib.h>

enum {
    MIN_COPIED_PERCENT = 1,
};

struct patch_writer {
    const struct patch_sources *sources;
    const char *path;
    int file;
    const char *patch_path;
    int patch;
    struct buffer step;
    char *new_bytes; /* PATCH_MAX_NEW_BYTES */

    /* The run of chunks that becomes the next step: either all copied, or all new. */
    int64_t offset;
    int64_t size;
    bool is_copied;
    struct chunk_place place;
};

static struct problem write_step(struct patch_writer *writer)
{
    writer->step.length = 0;
    size_t length;
    if (writer->is_copied) {
        patch_write_copy(&writer->step,
                         &(struct patch_copy){writer->sources->files.items[writer->place.source],
                                              writer->place.offset, writer->size});
    } else if (writer->size) {
        TRY(file_read_at(writer->file, writer->path, writer->offset, writer->new_bytes,
                         (size_t)writer->size, &length));
        /* If the file has shrunk, the server notices by its hash. */
        patch_write_new(&writer->step, (struct span){writer->new_bytes, (size_t)writer->size});
    }
    writer->offset += writer->size;
    writer->size = 0;
    return file_write(writer->patch, writer->patch_path,
                      (struct span){writer->step.data, writer->step.length});
}

static struct problem write_steps(struct patch_writer *writer, struct span index)
{
    TRY(file_open(writer->path, OPEN_TO_READ, &writer->file));
    for (struct chunk chunk; chunk_take(&index, &chunk); writer->size += chunk.size) {
        struct chunk_place place = {0};
        const bool found = chunk_finder_locate(&writer->sources->finder, chunk, &place);
        const bool continues = found ? place.source == writer->place.source &&
                                           place.offset == writer->place.offset + writer->size
                                     : writer->size + chunk.size <= PATCH_MAX_NEW_BYTES;
        if (found == writer->is_copied && continues)
            continue;
        TRY(write_step(writer));
        writer->is_copied = found;
        writer->place = place;
    }
    return write_step(writer);
}

static bool is_worth_a_patch(const struct patch_sources *sources, struct span index)
{
    int64_t size = 0;
    int64_t copied = 0;
    struct chunk_place place;
    for (struct chunk chunk; chunk_take(&index, &chunk); size += chunk.size)
        copied += chunk_finder_locate(&sources->finder, chunk, &place) ? chunk.size : 0;
    return size >= CHUNK_MIN_SEARCHED_FILE && copied > size * MIN_COPIED_PERCENT / 100;
}

struct problem patch_file_make(struct arena *arena, const struct patch_sources *sources,
                               const char *path, struct span index, const char **patch)
{
    *patch = NULL;
    if (!is_worth_a_patch(sources, index))
        return NO_PROBLEM;
    const char *folder = getenv("TMPDIR");
    char *patch_path =
        arena_format(arena, "%s/muster-patch-XXXXXX", folder && folder[0] ? folder : "/tmp");
    struct patch_writer writer = {sources, path, -1, patch_path, mkstemp(patch_path)};
    if (writer.patch < 0)
        return file_problem("write", patch_path);
    writer.new_bytes = memory_alloc(PATCH_MAX_NEW_BYTES, 1);
    const struct problem problem = write_steps(&writer, index);
    free(writer.new_bytes);
    buffer_free(&writer.step);
    file_close(writer.file);
    file_close(writer.patch);
    if (problem.code)
        file_remove(patch_path);
    else
        *patch = patch_path;
    return problem;
}
