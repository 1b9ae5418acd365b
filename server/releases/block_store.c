#include "server/releases/block_store.h"

#include "base/os/file.h"
#include "formats/chunks/layout.h"

struct block_maker {
    const struct blob_store *blob_store;
    struct arena arena;
    struct layout layout;
    struct buffer content;
    struct chunker chunker;
    struct buffer file;
};

static const char *path_in(struct arena *arena, const char *folder, const struct digest *digest)
{
    return arena_format(arena, "%s/%s", folder, digest_text(arena, digest));
}

static struct problem add_to_buffer(void *buffer, struct span bytes)
{
    buffer_add(buffer, bytes.data, bytes.length);
    return NO_PROBLEM;
}

/* The file is written among the drafts, so that a crash leaves nothing in blocks/. */
static struct problem store_file(struct arena *arena, const struct blob_store *blob_store,
                                 const struct digest *name, const struct buffer *bytes)
{
    const char *draft = path_in(arena, blob_store->drafts, name);
    TRY(file_make_folder(blob_store->blocks, 0700));
    TRY(file_replace(draft, (struct span){bytes->data, bytes->length}, 0600));
    if (blob_store->shared)
        TRY(shared_files_add(blob_store->shared, BLOB_BLOCK, name, draft));
    return file_rename(draft, path_in(arena, blob_store->blocks, name));
}

static struct problem make_block(struct block_maker *maker, const struct block *block,
                                 const struct block_pieces *pieces)
{
    maker->content.length = maker->chunker.index.length = maker->file.length = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        const struct block_piece *piece = &pieces->items[i];
        const struct patch_copy range = {maker->layout.files.items[piece->file]->content.digest,
                                         piece->file_offset, piece->size};
        TRY(blob_store_read_range(maker->blob_store, &range, add_to_buffer, &maker->content));
        chunker_add(&maker->chunker,
                    (struct span){maker->content.data + piece->block_offset, (size_t)piece->size});
        chunker_end_file(&maker->chunker);
    }
    const struct span index = chunker_index(&maker->chunker);
    const struct content found = content_of_bytes(index);
    if (!content_equal(&found, &block->index))
        return problem_of(PROBLEM_MALFORMED,
                          "the manifest's chunk index for \"%.400s\" does not match the file",
                          maker->layout.files.items[pieces->items[0].file]->path);
    block_write_file(&maker->file, index, (struct span){maker->content.data, maker->content.length},
                     pieces->count);
    return store_file(&maker->arena, maker->blob_store, &block->index.digest, &maker->file);
}

static struct problem make_blocks(struct block_maker *maker, const struct manifest *manifest,
                                  int64_t max_bytes, int64_t *remaining)
{
    TRY(layout_of(&maker->arena, manifest, &maker->layout));
    int64_t made = 0;
    for (size_t i = 0; i < manifest->blocks.count; i++) {
        const struct block *block = &manifest->blocks.items[i];
        if (blob_store_has_block(maker->blob_store, &block->index.digest))
            continue;
        if (made >= max_bytes) {
            *remaining += block->size;
            continue;
        }
        TRY(make_block(maker, block, &maker->layout.pieces[i]));
        made += block->size;
    }
    return made ? file_sync(maker->blob_store->blocks) : NO_PROBLEM;
}

struct problem block_store_make(const struct blob_store *blob_store,
                                const struct manifest *manifest, int64_t max_bytes,
                                int64_t *remaining)
{
    struct block_maker maker = {blob_store};
    *remaining = 0;
    const struct problem problem = make_blocks(&maker, manifest, max_bytes, remaining);
    buffer_free(&maker.content);
    buffer_free(&maker.file);
    chunker_free(&maker.chunker);
    arena_free(&maker.arena);
    return problem;
}

struct problem block_store_compress_manifest(const struct blob_store *blob_store,
                                             const struct content *manifest)
{
    if (manifest->size < BLOCK_MIN_COMPRESSED_MANIFEST)
        return NO_PROBLEM;
    struct arena arena = {0};
    struct buffer frame = {0};
    struct buffer bytes = {0};
    struct problem problem =
        blob_store_read_range(blob_store, &(struct patch_copy){manifest->digest, 0, manifest->size},
                              add_to_buffer, &bytes);
    if (!problem.code)
        block_compress(&frame, (struct span){bytes.data, bytes.length});
    if (!problem.code && frame.length < bytes.length)
        problem = store_file(&arena, blob_store, &manifest->digest, &frame);
    buffer_free(&bytes);
    buffer_free(&frame);
    arena_free(&arena);
    return problem;
}

struct problem block_store_index_file(const struct blob_store *blob_store,
                                      const struct digest *digest, struct buffer *index)
{
    int file;
    int64_t size;
    TRY(blob_store_open_uploaded(blob_store, digest, &file, &size));
    file_close(file);
    struct chunker chunker = {0};
    const struct problem problem = blob_store_read_range(
        blob_store, &(struct patch_copy){*digest, 0, size}, chunker_add, &chunker);
    chunker_end_file(&chunker);
    if (!problem.code)
        buffer_add(index, chunker.index.data, chunker.index.length);
    chunker_free(&chunker);
    return problem;
}
