/* The input is tried as a file's content, as a block's file, and as a patch. */
#include "formats/chunks/block.h"
#include "formats/chunks/chunker.h"
#include "formats/chunks/patch.h"
#include "tests/fuzz/support/fuzz.h"

enum {
    MAX_PATCHED_BYTES = 4 * 1024 * 1024,
};

static struct span part_of(struct span bytes, size_t from, size_t to)
{
    return (struct span){bytes.data + from, to - from};
}

static struct span index_of(struct arena *arena, struct span content, size_t cut)
{
    struct chunker chunker = {0};
    chunker_add(&chunker, part_of(content, 0, cut));
    chunker_add(&chunker, part_of(content, cut, content.length));
    chunker_end_file(&chunker);
    const struct span index = fuzz_keep(arena, &chunker.index);
    chunker_free(&chunker);
    return index;
}

static void check_content(struct arena *arena, struct span content, size_t cut)
{
    const struct span index = index_of(arena, content, 0);
    EXPECT(fuzz_same(index, index_of(arena, content, cut)));

    struct span rest = index;
    const struct block block = block_take(&rest);
    EXPECT(block_is_valid(&block));
    if (rest.length)
        return;
    EXPECT(block.size == (int64_t)content.length);

    struct buffer out = {0};
    block_write_file(&out, index, content, SIZE_MAX);
    const struct span file = fuzz_keep(arena, &out);
    EXPECT(block_file_is_intact(&block, file));
    EXPECT(!block_file_is_intact(&block, part_of(file, 0, cut % file.length)));
    char *changed = arena_copy(arena, file.data, file.length);
    changed[cut % index.length] ^= 1;
    EXPECT(!block_file_is_intact(&block, (struct span){changed, file.length}));
}

/* The block is made to match the file's index, so that the rest of the file is read too. */
static void check_block_file(struct arena *arena, struct span file)
{
    for (size_t length = CHUNK_ENTRY_BYTES; length <= MIN(file.length, 4 * CHUNK_ENTRY_BYTES);
         length += CHUNK_ENTRY_BYTES) {
        struct span index = part_of(file, 0, length);
        const struct block block = block_take(&index);
        if (!block_is_valid(&block) || !block_file_is_intact(&block, file))
            continue;
        const struct span frame =
            part_of(file, (size_t)block.index.size + BLOCK_LENGTH_BYTES, file.length);
        const size_t size = (size_t)block.size;
        EXPECT(!frame.length || block_decompress(frame, arena_alloc(arena, size, 1), size));
        EXPECT(!block_decompress(frame, arena_alloc(arena, size + 1, 1), size + 1));
        EXPECT(!frame.length ||
               !block_decompress(frame, arena_alloc(arena, size - 1, 1), size - 1));
    }
}

static struct problem note_copy(void *steps, const struct patch_copy *copy)
{
    EXPECT(copy->offset >= 0 && copy->size >= 0 && copy->offset <= INT64_MAX - copy->size);
    patch_write_copy(steps, copy);
    return NO_PROBLEM;
}

static struct problem note_bytes(void *context, struct span bytes)
{
    struct buffer *steps = context;
    EXPECT(bytes.length <= PATCH_MAX_NEW_BYTES);
    buffer_add(steps, bytes.data, bytes.length);
    return steps->length > MAX_PATCHED_BYTES ? problem_of(PROBLEM_TOO_LARGE, "too large")
                                             : NO_PROBLEM;
}

/* Returns what the patch does, followed by its problem. */
static struct span run_patch(struct arena *arena, struct span patch, size_t cut)
{
    struct buffer steps = {0};
    struct patch_reader reader = {note_copy, note_bytes, &steps};
    struct problem problem = patch_reader_add(&reader, part_of(patch, 0, cut));
    if (!problem.code)
        problem = patch_reader_add(&reader, part_of(patch, cut, patch.length));
    if (!problem.code)
        problem = patch_reader_end(&reader);
    patch_reader_free(&reader);
    buffer_add_text(&steps, problem.detail);
    return fuzz_keep(arena, &steps);
}

static void check_patch(struct arena *arena, struct span input, size_t cut)
{
    EXPECT(fuzz_same(run_patch(arena, input, 0), run_patch(arena, input, cut)));
    struct buffer patch = {0};
    const struct span bytes = part_of(input, 0, MIN(input.length, PATCH_MAX_NEW_BYTES));
    patch_write_new(&patch, bytes);
    EXPECT(fuzz_same(run_patch(arena, fuzz_keep(arena, &patch), 1), bytes));
}

void fuzz(struct arena *arena, struct span input)
{
    if (!input.length)
        return;
    const size_t cut = input.length * (uint8_t)input.data[input.length - 1] / 256;
    check_content(arena, input, cut);
    check_block_file(arena, input);
    check_patch(arena, input, cut);
}
