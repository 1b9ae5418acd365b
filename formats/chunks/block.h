/* Blocks. A chunk is too small to compress well alone, or to be worth a request of its own. So the
 * distinct files of a release are laid end to end (layout.h), and their chunks are grouped into
 * blocks. The chunks' ids decide where a block ends, so an update changes few blocks.
 *
 * A manifest lists each block's size and the size and hash of its index. These depend only on the
 * content, and not on the compressor. The server makes a file for each block, named by that hash:
 *
 *     the index
 *     4 bytes      the length of the frame, little-endian
 *     the frame    the block's content, compressed with zstd
 *
 * The frame is left out, and its length is 0, where compression gains nothing and the block lies in
 * few files. A client then reads those ranges of the whole files, as it also does when it lacks
 * only a little of a block. */
#pragma once

#include "base/crypto/digest.h"
#include "formats/chunks/chunker.h"

enum {
    BLOCK_MIN_BYTES = 1024 * 1024, /* except at the end of a run: see block_take() */
    BLOCK_MAX_BYTES = 4 * 1024 * 1024,
    BLOCK_MAX_INDEX_BYTES = 8192 * CHUNK_ENTRY_BYTES,
    BLOCK_LENGTH_BYTES = 4,
    /* The server also keeps a zstd frame of each manifest of at least this size. */
    BLOCK_MIN_COMPRESSED_MANIFEST = 8 * 1024,
};

struct block {
    int64_t size; /* of its content */
    struct content index;
};

/* Removes the first block's entries from the index of a run, which must not be empty. A run is one
 * file of at least BLOCK_MAX_BYTES, or all the smaller files between two such. So a large file has
 * the same blocks wherever it lies. */
struct block block_take(struct span *index);

/* Returns whether the sizes are within the limits. */
bool block_is_valid(const struct block *block);

/* Returns the length that the frame of `size` bytes never exceeds. */
int64_t block_max_frame(int64_t size);

/* Reads the length that follows the index. */
int64_t block_read_length(const char bytes[static BLOCK_LENGTH_BYTES]);

/* Returns whether the frame holds exactly `size` bytes, which are then in `content`. It never
 * writes more than that, whatever the frame claims. */
bool block_decompress(struct span frame, char *content, size_t size);

/* Returns whether `file` is a sound file of that block: its index has the right hash, and its
 * frame, if any, holds the chunks that the index lists. */
bool block_file_is_intact(const struct block *block, struct span file);

/* The rest is in compress.c, because the launcher is built without a compressor. */

/* Appends one zstd frame. */
void block_compress(struct buffer *out, struct span content);

/* Appends a block's file. `file_count` is the number of files that its content comes from. */
void block_write_file(struct buffer *out, struct span index, struct span content,
                      size_t file_count);
