/* Takes chunks from local files, and from the partial files of an earlier run. A local file that
 * cannot be read is passed over, since its bytes can be downloaded. */
#include "base/os/file.h"
#include "client/launcher/fetch/state.h"
#include "formats/chunks/finder.h"

#include <stdlib.h>

static struct span scan_file(struct arena *arena, struct chunker *chunker, const char *path)
{
    int file;
    chunker->index.length = 0;
    if (!file_open(path, OPEN_TO_READ_NO_LINK, &file).code)
        file_stream(file, path, chunker_add, chunker);
    file_close(file);
    chunker_end_file(chunker);
    const struct span index = chunker_index(chunker);
    return (struct span){arena_copy(arena, index.data, index.length), index.length};
}

/* `searched` maps the key of an index's hash to its struct wanted_block. */
static void match_blocks(const struct table *searched, struct span index)
{
    while (index.length) {
        const char *start = index.data;
        const struct block local = block_take(&index);
        struct wanted_block *block = table_pointer(searched, digest_key(&local.index.digest));
        if (block && content_equal(&local.index, &block->block->index))
            block->index = (struct span){start, (size_t)local.index.size};
    }
}

void reuse_scan(struct fetch *fetch)
{
    const struct fetch_request *request = fetch->request;
    struct table searched = {0};
    for (size_t i = 0; i < fetch->blocks.count; i++) {
        struct wanted_block *block = &fetch->blocks.items[i];
        if (block->is_searched)
            table_set_pointer(&searched, digest_key(&block->block->index.digest), block);
    }
    fetch->local_indexes =
        arena_alloc(&fetch->arena, request->local_files.count, sizeof *fetch->local_indexes);
    struct chunker chunker = {0};
    for (size_t i = 0; i < request->local_files.count && searched.count; i++) {
        fetch->local_indexes[i] = scan_file(&fetch->arena, &chunker, request->local_files.items[i]);
        match_blocks(&searched, fetch->local_indexes[i]);
    }
    /* A block may occur more than once, and the table holds only the last. */
    for (size_t i = 0; i < fetch->blocks.count; i++) {
        struct wanted_block *block = &fetch->blocks.items[i];
        const struct wanted_block *last =
            table_pointer(&searched, digest_key(&block->block->index.digest));
        if (last && content_equal(&last->block->index, &block->block->index))
            block->index = last->index;
    }
    chunker_free(&chunker);
    table_free(&searched);
}

/* Returns how many bytes it could read. */
static int64_t read_range(const char *path, int64_t offset, int64_t size, char *bytes)
{
    int file;
    size_t length = 0;
    if (!file_open(path, OPEN_TO_READ_NO_LINK, &file).code &&
        file_read_at(file, path, offset, bytes, (size_t)size, &length).code)
        length = 0;
    file_close(file);
    return (int64_t)length;
}

struct chunk_copier {
    struct fetch *fetch;
    struct chunk_finder finder;
    char *earlier; /* what the partial file held for the current piece; BLOCK_MAX_BYTES */
    struct wanted_block *block;
    /* Neighbouring chunks of one local file are copied together. */
    struct gap run;
    struct chunk_place run_place;
};

static struct problem end_run(struct chunk_copier *copier)
{
    struct fetch *fetch = copier->fetch;
    const struct gap run = copier->run;
    copier->run.size = 0;
    if (!run.size)
        return NO_PROBLEM;
    const char *path = fetch->request->local_files.items[copier->run_place.source];
    if (read_range(path, copier->run_place.offset, run.size, fetch->scratch) == run.size)
        return partial_write(fetch, run.file, run.offset,
                             (struct span){fetch->scratch, (size_t)run.size});
    gaps_add(&fetch->arena, &copier->block->gaps, &run);
    return NO_PROBLEM;
}

static struct problem copy_chunk(struct chunk_copier *copier, struct chunk chunk,
                                 const struct gap *gap)
{
    struct chunk_place place;
    const bool found = chunk_finder_locate(&copier->finder, chunk, &place);
    if (found && copier->run.size && place.source == copier->run_place.source &&
        place.offset == copier->run_place.offset + copier->run.size) {
        copier->run.size += gap->size;
        return NO_PROBLEM;
    }
    TRY(end_run(copier));
    if (found) {
        copier->run = *gap;
        copier->run_place = place;
    } else {
        gaps_add(&copier->fetch->arena, &copier->block->gaps, gap);
    }
    return NO_PROBLEM;
}

/* Removes the piece's entries from `index`, whether or not its file is wanted. */
static struct problem copy_piece(struct chunk_copier *copier, const struct block_piece *piece,
                                 struct span *index)
{
    struct wanted_file *file = &copier->fetch->files[piece->file];
    const int64_t earlier_size = file->has_partial ? read_range(file->partial, piece->file_offset,
                                                                piece->size, copier->earlier)
                                                   : 0;
    struct chunk chunk;
    for (int64_t at = 0; at < piece->size; at += chunk.size) {
        if (!chunk_take(index, &chunk) || !chunk.size || chunk.size > piece->size - at)
            return problem_of(PROBLEM_MALFORMED,
                              "the chunk index for \"%.400s\" does not fit the files",
                              copier->block->path);
        if (at + chunk.size <= earlier_size &&
            chunk_equal(chunk, chunk_of((struct span){copier->earlier + at, (size_t)chunk.size}))) {
            TRY(end_run(copier));
            partial_count(copier->fetch, file, chunk.size);
        } else if (file->entry) {
            TRY(copy_chunk(copier, chunk,
                           &(struct gap){file, piece->file_offset + at, chunk.size,
                                         piece->block_offset + at}));
        }
    }
    return end_run(copier);
}

static struct problem copy_block(struct chunk_copier *copier, struct wanted_block *block)
{
    struct span index = block->index;
    copier->block = block;
    for (size_t i = 0; i < block->pieces->count; i++) {
        const struct block_piece *piece = &block->pieces->items[i];
        struct wanted_file *file = &copier->fetch->files[piece->file];
        if (block->index.length)
            TRY(copy_piece(copier, piece, &index));
        else if (file->entry)
            gaps_add(&copier->fetch->arena, &block->gaps,
                     &(struct gap){file, piece->file_offset, piece->size, piece->block_offset});
    }
    return NO_PROBLEM;
}

/* No file is put in place here, because the file that it replaces may still have chunks to give. */
struct problem reuse_copy(struct fetch *fetch)
{
    struct chunk_copier copier = {fetch, .earlier = memory_alloc(BLOCK_MAX_BYTES, 1)};
    for (size_t i = 0; i < fetch->blocks.count; i++)
        chunk_finder_want(&copier.finder, fetch->blocks.items[i].index);
    for (size_t i = 0; i < fetch->request->local_files.count; i++)
        chunk_finder_offer(&copier.finder, i, fetch->local_indexes[i]);
    struct problem problem = NO_PROBLEM;
    for (size_t i = 0; i < fetch->blocks.count && !problem.code; i++)
        problem = copy_block(&copier, &fetch->blocks.items[i]);
    chunk_finder_free(&copier.finder);
    free(copier.earlier);
    return problem;
}
