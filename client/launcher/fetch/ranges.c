/* Downloads gaps as ranges of the whole files. */
#include "base/os/file.h"
#include "client/launcher/fetch/state.h"

struct range_download {
    struct fetch *fetch;
    struct wanted_file *file;
    int descriptor;
    int64_t position;
    int64_t uncounted; /* bytes of its gaps that have not been counted as present */
};

struct range_batch {
    struct fetch *fetch;
    size_t next; /* the first gap that no transfer covers */
    bool host_ignores_ranges;
    struct range_download slots[HTTP_CLIENT_PARALLEL];
};

void gaps_add(struct arena *arena, struct gap_list *gaps, const struct gap *gap)
{
    struct gap *last = gaps->count ? &gaps->items[gaps->count - 1] : NULL;
    if (last && last->file == gap->file && last->offset + last->size == gap->offset)
        last->size += gap->size;
    else
        *ARENA_PUSH(arena, *gaps) = *gap;
}

static struct problem write_piece(void *context, struct span piece)
{
    struct range_download *download = context;
    const int64_t size = (int64_t)piece.length;
    TRY(file_write_at(download->descriptor, download->file->partial, download->position, piece));
    download->position += size;
    download->fetch->request->downloaded += size;
    const int64_t counted = MIN(size, download->uncounted);
    partial_count(download->fetch, download->file, counted);
    download->uncounted -= counted;
    return NO_PROBLEM;
}

static struct problem begin_range(void *context, size_t number, size_t slot,
                                  struct transfer *transfer)
{
    struct range_batch *batch = context;
    struct fetch *fetch = batch->fetch;
    if (number < batch->next)
        return NO_PROBLEM;
    const struct gap *first = &fetch->ranges.items[number];
    struct wanted_file *file = first->file;
    struct range_download *download = &batch->slots[slot];
    *download = (struct range_download){fetch, file, .position = first->offset};
    /* A host that ignores Range sends the file from its start each time. So one request then covers
     * all of the file's remaining gaps. */
    int64_t end;
    do {
        const struct gap *gap = &fetch->ranges.items[batch->next++];
        download->uncounted += gap->size;
        end = gap->offset + gap->size;
    } while (batch->host_ignores_ranges && batch->next < fetch->ranges.count &&
             fetch->ranges.items[batch->next].file == file);
    TRY(file_open(file->partial, OPEN_TO_UPDATE, &download->descriptor));
    file->downloads++;
    *transfer = (struct transfer){
        .path = arena_format(&fetch->arena, "/updates/files/%s",
                             digest_text(&fetch->arena, &file->item->content.digest)),
        .description = arena_format(&fetch->arena, "the file \"%s\"", file->item->path),
        .received = first->offset,
        .max_reply = end,
        .is_part = end < file->item->content.size,
        .range_was_ignored = &batch->host_ignores_ranges,
        .on_data = write_piece,
        .context = download};
    return NO_PROBLEM;
}

/* A reply that was too short is not noticed here, but by the file's hash. */
static struct problem end_range(void *context, size_t slot, struct problem problem)
{
    struct range_download *download = &((struct range_batch *)context)->slots[slot];
    struct wanted_file *file = download->file;
    file_close(download->descriptor);
    file->downloads--;
    if (problem.code == PROBLEM_TOO_LARGE)
        file_remove(file->partial);
    if (problem.code == PROBLEM_NOT_FOUND)
        return problem_of(problem.code, "%.200s does not have the file \"%.400s\"",
                          http_client_server(download->fetch->host), file->item->path);
    TRY(problem);
    partial_count(download->fetch, file, download->uncounted);
    return !file->downloads && file->item->content.size <= MAX_FINISHED_AT_ONCE
               ? partial_finish(download->fetch, file)
               : NO_PROBLEM;
}

struct problem ranges_fetch(struct fetch *fetch)
{
    struct range_batch batch = {fetch};
    return http_client_run(fetch->host, &(struct http_client_batch){&batch, fetch->ranges.count,
                                                                    begin_range, end_range});
}
