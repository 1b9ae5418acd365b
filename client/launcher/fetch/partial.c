/* Builds files in the partial folder, verifies them, and moves them into place. */
#include "base/os/file.h"
#include "client/launcher/fetch/state.h"

#include <assert.h>

void partial_count(struct fetch *fetch, struct wanted_file *file, int64_t size)
{
    assert(size <= file->missing);
    file->missing -= size;
    progress_add(fetch->request->progress, size);
}

struct problem partial_write(struct fetch *fetch, struct wanted_file *file, int64_t offset,
                             struct span bytes)
{
    int descriptor;
    TRY(file_open(file->partial, OPEN_TO_UPDATE, &descriptor));
    const struct problem problem = file_write_at(descriptor, file->partial, offset, bytes);
    file_close(descriptor);
    partial_count(fetch, file, (int64_t)bytes.length);
    return problem;
}

static struct problem refuse(const struct wanted_file *file)
{
    return problem_of(PROBLEM_FORBIDDEN,
                      "the file \"%.400s\" was changed: its hash is not the signed one",
                      file->item->path);
}

static const char *final_path(struct fetch *fetch, const struct wanted_file *file)
{
    return arena_format(&fetch->arena, "%s/%s", fetch->request->folder, file->item->path);
}

static void mark_placed(struct wanted_file *file)
{
    *file->entry = NULL;
    file->entry = NULL;
}

struct problem partial_place_whole(struct fetch *fetch, struct wanted_file *file, struct span bytes)
{
    const struct content content = content_of_bytes(bytes);
    if (!content_equal(&content, &file->item->content))
        return refuse(file);
    const char *path = final_path(fetch, file);
    int descriptor;
    /* A file that is there already must be replaced atomically, since a game may be using it. */
    if (file_create(path, file->item->executable ? 0777 : 0666, &descriptor).code) {
        TRY(partial_write(fetch, file, 0, bytes));
        return partial_finish(fetch, file);
    }
    const struct problem problem = file_write(descriptor, path, bytes);
    file_close(descriptor);
    if (problem.code) {
        file_remove(path);
        return problem;
    }
    partial_count(fetch, file, content.size);
    mark_placed(file);
    return NO_PROBLEM;
}

/* What an earlier run left may be longer than the file. */
static struct problem cut_to_size(const struct wanted_file *file)
{
    int descriptor;
    TRY(file_open(file->partial, OPEN_TO_UPDATE, &descriptor));
    const struct problem problem = file_resize(descriptor, file->partial, file->item->content.size);
    file_close(descriptor);
    return problem;
}

/* A wrong partial file is kept where the next run can find its wrong chunks with an index. */
static struct problem handle_wrong_hash(struct fetch *fetch, const struct wanted_file *file)
{
    if (!fetch->request->manifest->blocks.count)
        TRY(file_remove(file->partial));
    fetch->must_repeat |= file->unverified;
    return file->unverified ? NO_PROBLEM : refuse(file);
}

struct problem partial_finish(struct fetch *fetch, struct wanted_file *file)
{
    if (!file->entry || file->missing || file->is_finished)
        return NO_PROBLEM;
    file->is_finished = true;
    if (file->has_partial)
        TRY(cut_to_size(file));
    struct content content;
    TRY(content_of_file(file->partial, &content));
    if (!content_equal(&content, &file->item->content))
        return handle_wrong_hash(fetch, file);
    if (file->item->executable)
        TRY(file_set_executable(file->partial, true));
    TRY(file_rename(file->partial, final_path(fetch, file)));
    mark_placed(file);
    return NO_PROBLEM;
}
