/* Gets the files of a release that no local file equals, with as few bytes and requests as it can.
 * formats/chunks/chunker.h explains chunks, indexes and blocks.
 *
 *   1. It gets the index of each block that local files may have parts of (blocks.c).
 *   2. It copies the chunks that it finds locally, and notes the rest as gaps (reuse.c).
 *   3. Where a compressed block is cheaper than its gaps, it downloads the block (blocks.c).
 *   4. It downloads the other gaps as ranges of the whole files (ranges.c).
 *
 * A file is built in a partial file, which is named by its hash, and gets its real name only when
 * that hash has been checked (partial.c). An interrupted fetch resumes from the partial files. A
 * release without blocks has only the last step.
 *
 * It runs on the calling thread, and the caller must hold the install's lock. */
#pragma once

#include "client/net/http_client.h"
#include "formats/tuf/manifest.h"

struct fetch_request {
    const struct manifest *manifest;
    const char *folder;         /* where the files belong; their parent folders must exist */
    const char *partial_folder; /* on the same drive; it must exist */
    /* The files to get. None is empty, and no two have the same content. An entry becomes NULL once
     * its file is in place, so a request that failed can be run again with another host. */
    ARRAY_OF(const struct manifest_item *) files;
    ARRAY_OF(const char *) local_files; /* the paths of files to look for chunks in */
    struct progress *progress;          /* counts the bytes of the files */
    int64_t downloaded;                 /* grows by the bytes that come from the host */
};

/* A damaged or overlong reply is refused with the name of the file that it was for. */
struct problem fetch_files(struct fetch_request *request, struct http_client *host);
