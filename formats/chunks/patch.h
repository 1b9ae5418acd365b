/* A patch is how the publisher uploads a file of which the server already has parts. It is a list
 * of steps, each of which adds bytes to the end of the file. Numbers are 8 bytes, little-endian.
 *
 *     'C', a stored file's SHA-256, an offset, a size     copies that range
 *     'N', a size, a frame's length, the zstd frame       adds up to PATCH_MAX_NEW_BYTES new bytes
 */
#pragma once

#include "formats/chunks/block.h"

enum {
    PATCH_MAX_NEW_BYTES = 1024 * 1024,
};

struct patch_copy {
    struct digest source;
    int64_t offset;
    int64_t size;
};

/* These append one step. */
void patch_write_copy(struct buffer *out, const struct patch_copy *copy);
void patch_write_new(struct buffer *out, struct span bytes);

/* Reads a patch as it arrives, and holds no more than one step. Set the first three members, and
 * zero the rest. */
struct patch_reader {
    struct problem (*copy)(void *context, const struct patch_copy *copy);
    struct problem (*add)(void *context, struct span bytes);
    void *context;
    struct buffer pending;
};

/* Runs each step that is complete. A fault in the patch is PROBLEM_MALFORMED. */
struct problem patch_reader_add(struct patch_reader *reader, struct span piece);

/* Fails if the patch ends in the middle of a step. */
struct problem patch_reader_end(const struct patch_reader *reader);

void patch_reader_free(struct patch_reader *reader);
