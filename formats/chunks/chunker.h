/* Small updates: how a release's content is cut up, so that only what is new has to travel.
 *
 *   chunk    About 4 KiB of one file. FastCDC chooses the cuts by content, so an insertion changes
 *            only the chunks that it touches.
 *   index    A list of chunks, in order. Each entry is the first 8 bytes of the chunk's BLAKE2b-128
 *            hash, and then its size in 2 bytes, both little-endian.
 *   block    About 2 MiB of neighbouring chunks, compressed together, with their index (block.h).
 *   patch    A file described as parts of other files, and new bytes (patch.h).
 *
 * A chunk's id only says where to look. What makes a file trusted is its SHA-256 in the manifest,
 * which is checked however the file was put together.
 *
 * Published manifests depend on every constant here, so none may change. Nothing in formats/chunks/
 * does I/O or has global state, so any thread may use it. */
#pragma once

#include "base/buffer.h"
#include "base/problem.h"
#include "base/text/span.h"

enum {
    CHUNK_MIN_BYTES = 2 * 1024, /* except at the end of a file */
    CHUNK_MAX_BYTES = 32 * 1024,
    CHUNK_ENTRY_BYTES = 10,
    /* A smaller file is transferred whole, because looking for its chunks would cost more. */
    CHUNK_MIN_SEARCHED_FILE = 32 * 1024,
};

struct chunk {
    uint64_t id;
    int64_t size;
};

struct chunk chunk_of(struct span bytes);
bool chunk_equal(struct chunk a, struct chunk b);

/* Removes the first entry from an index. Returns false if no whole entry is left. */
bool chunk_take(struct span *index, struct chunk *chunk);

/* Cuts files into chunks, and appends their entries to `index`. Zero it to start. */
struct chunker {
    struct buffer index;
    struct buffer pending; /* the bytes after the last cut */
    uint64_t gear[256];    /* FastCDC's random number for each byte value */
};

/* Adds a file's next bytes. How a file is divided among calls makes no difference. `chunker` is a
 * struct chunker, and this never fails: it has the type of file_stream()'s callback. */
struct problem chunker_add(void *chunker, struct span bytes);

/* Ends the file's last chunk. The next bytes start another file. */
void chunker_end_file(struct chunker *chunker);

/* Returns the entries so far. They are valid until the chunker next changes. */
struct span chunker_index(const struct chunker *chunker);

void chunker_free(struct chunker *chunker);
