#include "base/os/file.h"
#include "base/table.h"
#include "client/launcher/fetch/state.h"

#include <assert.h>
#include <stdlib.h>

static void list_wanted_files(struct fetch *fetch)
{
    struct fetch_request *request = fetch->request;
    struct table entries = {0};
    for (size_t i = 0; i < request->files.count; i++)
        if (request->files.items[i])
            table_set_pointer(&entries, digest_key(&request->files.items[i]->content.digest),
                              &request->files.items[i]);
    struct file_names names = {0};
    struct table partials = {0};
    file_list(&fetch->arena, request->partial_folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        struct digest digest;
        if (digest_parse(span_of(names.items[i]), &digest))
            table_set_number(&partials, digest_key(&digest), 1);
    }
    fetch->files = arena_alloc(&fetch->arena, fetch->layout.files.count, sizeof *fetch->files);
    for (size_t i = 0; i < fetch->layout.files.count; i++) {
        const struct content *content = &fetch->layout.files.items[i]->content;
        const uint64_t key = digest_key(&content->digest);
        const struct manifest_item **entry = table_pointer(&entries, key);
        char name[DIGEST_TEXT_SIZE];
        if (entry && content_equal(&(*entry)->content, content))
            fetch->files[i] =
                (struct wanted_file){entry, *entry,
                                     arena_format(&fetch->arena, "%s/%s", request->partial_folder,
                                                  digest_format(&content->digest, name)),
                                     content->size, table_number(&partials, key)};
    }
    table_free(&entries);
    table_free(&partials);
}

static void list_wanted_blocks(struct fetch *fetch)
{
    const struct manifest *manifest = fetch->request->manifest;
    for (size_t i = 0; i < manifest->blocks.count; i++) {
        struct wanted_block block = {&manifest->blocks.items[i], &fetch->layout.pieces[i],
                                     .is_all_wanted = true, .frame_length = -1};
        int64_t largest = 0;
        for (size_t j = 0; j < block.pieces->count; j++) {
            const struct block_piece *piece = &block.pieces->items[j];
            const struct wanted_file *file = &fetch->files[piece->file];
            block.is_all_wanted &= file->entry != NULL;
            if (!file->entry)
                continue;
            if (piece->size > largest) {
                largest = piece->size;
                block.path = file->item->path;
            }
            block.is_searched |= file->item->content.size >= CHUNK_MIN_SEARCHED_FILE &&
                                 (file->has_partial || fetch->request->local_files.count);
        }
        if (block.path)
            *ARENA_PUSH(&fetch->arena, fetch->blocks) = block;
    }
}

static struct problem fetch_by_blocks(struct fetch *fetch)
{
    list_wanted_blocks(fetch);
    reuse_scan(fetch);
    TRY(blocks_fetch_heads(fetch));
    TRY(reuse_copy(fetch));
    TRY(blocks_fetch_frames(fetch));
    for (size_t i = 0; i < fetch->blocks.count; i++)
        for (size_t j = 0; j < fetch->blocks.items[i].gaps.count; j++)
            gaps_add(&fetch->arena, &fetch->ranges, &fetch->blocks.items[i].gaps.items[j]);
    return NO_PROBLEM;
}

/* Without an index, a partial file is taken to be the start of its file. */
static void plan_whole_files(struct fetch *fetch)
{
    for (size_t i = 0; i < fetch->layout.files.count; i++) {
        struct wanted_file *file = &fetch->files[i];
        const int64_t kept =
            file->has_partial ? MIN(file_status(file->partial).size, file->missing) : 0;
        file->unverified = kept > 0;
        partial_count(fetch, file, kept);
        if (file->missing)
            gaps_add(&fetch->arena, &fetch->ranges, &(struct gap){file, kept, file->missing});
    }
}

static struct problem fetch_once(struct fetch *fetch)
{
    const struct manifest *manifest = fetch->request->manifest;
    TRY(layout_of(&fetch->arena, manifest, &fetch->layout));
    list_wanted_files(fetch);
    if (manifest->blocks.count)
        TRY(fetch_by_blocks(fetch));
    else
        plan_whole_files(fetch);
    TRY(ranges_fetch(fetch));
    /* Large files are hashed only now, so that no connection waits meanwhile. */
    for (size_t i = 0; i < fetch->layout.files.count; i++) {
        assert(!fetch->files[i].missing);
        TRY(partial_finish(fetch, &fetch->files[i]));
    }
    return NO_PROBLEM;
}

struct problem fetch_files(struct fetch_request *request, struct http_client *host)
{
    struct fetch fetch;
    struct problem problem;
    do {
        fetch = (struct fetch){request, host, .scratch = memory_alloc(BLOCK_MAX_BYTES, 1)};
        problem = fetch_once(&fetch);
        /* The next run counts the bytes of the unfinished files again. */
        for (size_t i = 0; fetch.files && i < fetch.layout.files.count; i++)
            if (fetch.files[i].entry)
                progress_add(request->progress,
                             fetch.files[i].missing - fetch.files[i].item->content.size);
        free(fetch.scratch);
        arena_free(&fetch.arena);
    } while (!problem.code && fetch.must_repeat);
    for (size_t i = 0; i < request->files.count && !problem.code; i++)
        if (request->files.items[i])
            return problem_of(PROBLEM_MALFORMED, "the manifest gives \"%.400s\" a wrong hash",
                              request->files.items[i]->path);
    return problem;
}
