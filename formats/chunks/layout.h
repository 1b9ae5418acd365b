/* Where a release's files lie in its blocks. The files are laid end to end in the order of their
 * paths, without empty files, and without any whose content an earlier file has. */
#pragma once

#include "formats/tuf/manifest.h"

/* The part of one file that lies in one block. */
struct block_piece {
    size_t file; /* its place in `files` */
    int64_t file_offset;
    int64_t block_offset;
    int64_t size;
};

struct block_pieces {
    struct block_piece *items;
    size_t count;
};

struct layout {
    ARRAY_OF(const struct manifest_item *) files;
    struct block_pieces *pieces; /* one list for each of the manifest's blocks */
};

/* Lays out a manifest that has passed manifest_check(), in the arena. Fails with PROBLEM_MALFORMED
 * if it has blocks whose sizes do not add up to those of its files. */
struct problem layout_of(struct arena *arena, const struct manifest *manifest,
                         struct layout *layout);

/* Sets the blocks of a manifest that has none yet. `indexes` has one index for each of its items.
 */
void layout_add_blocks(struct arena *arena, struct manifest *manifest, const struct span *indexes);
