#include "formats/chunks/layout.h"

#include "base/table.h"

#include <assert.h>

static void list_files(struct arena *arena, const struct manifest *manifest, struct layout *layout)
{
    struct table seen = {0};
    for (size_t i = 0; i < manifest->items.count; i++) {
        struct manifest_item *item = &manifest->items.items[i];
        const uint64_t key = digest_key(&item->content.digest);
        const struct manifest_item *earlier = table_pointer(&seen, key);
        if (!item->content.size || (earlier && content_equal(&earlier->content, &item->content)))
            continue;
        table_set_pointer(&seen, key, item);
        *ARENA_PUSH(arena, layout->files) = item;
    }
    table_free(&seen);
}

struct problem layout_of(struct arena *arena, const struct manifest *manifest,
                         struct layout *layout)
{
    *layout = (struct layout){
        .pieces = arena_alloc(arena, manifest->blocks.count, sizeof *layout->pieces)};
    list_files(arena, manifest, layout);
    struct block_piece piece = {0};
    for (size_t i = 0; i < manifest->blocks.count; i++) {
        const int64_t block_size = manifest->blocks.items[i].size;
        for (piece.block_offset = 0; piece.block_offset < block_size;
             piece.block_offset += piece.size) {
            if (piece.file == layout->files.count)
                return problem_of(PROBLEM_MALFORMED,
                                  "the manifest's blocks are larger than its files");
            const int64_t rest = layout->files.items[piece.file]->content.size - piece.file_offset;
            piece.size = MIN(rest, block_size - piece.block_offset);
            *ARENA_PUSH(arena, layout->pieces[i]) = piece;
            piece.file += piece.size == rest;
            piece.file_offset = piece.size == rest ? 0 : piece.file_offset + piece.size;
        }
    }
    if (manifest->blocks.count && piece.file < layout->files.count)
        return problem_of(PROBLEM_MALFORMED, "the manifest's blocks are smaller than its files");
    return NO_PROBLEM;
}

static void end_run(struct arena *arena, struct manifest *manifest, struct buffer *run)
{
    for (struct span index = {run->data, run->length}; index.length;)
        *ARENA_PUSH(arena, manifest->blocks) = block_take(&index);
    run->length = 0;
}

void layout_add_blocks(struct arena *arena, struct manifest *manifest, const struct span *indexes)
{
    assert(!manifest->blocks.count);
    struct layout layout = {0};
    list_files(arena, manifest, &layout);
    struct buffer run = {0};
    for (size_t i = 0; i < layout.files.count; i++) {
        const struct manifest_item *item = layout.files.items[i];
        const struct span index = indexes[item - manifest->items.items];
        const bool is_large = item->content.size >= BLOCK_MAX_BYTES;
        if (is_large)
            end_run(arena, manifest, &run);
        buffer_add(&run, index.data, index.length);
        if (is_large)
            end_run(arena, manifest, &run);
    }
    end_run(arena, manifest, &run);
    buffer_free(&run);
}
