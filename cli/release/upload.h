/* Uploads the files of a release that the server lacks. A file that shares chunks with files on the
 * server goes as a patch (formats/chunks/patch.h), and any other goes whole. */
#pragma once

#include "cli/shared/publisher.h"
#include "formats/tuf/manifest.h"

struct release_upload {
    struct publisher *publisher;
    const struct manifest *manifest;
    const struct span *indexes; /* the chunk index of each of the manifest's items */

    /* release_upload_begin() sets these. */
    struct digest manifest_digest;
    ARRAY_OF(struct digest) missing; /* files of the release, and its extras */
    ARRAY_OF(struct digest) sources; /* stored files that the release replaces */

    /* release_upload_files() sets these. */
    size_t file_count;
    int64_t sent_bytes;
};

/* Uploads the manifest, and asks which files the server lacks. */
struct problem release_upload_begin(struct release_upload *upload, struct span manifest_bytes);

/* Uploads the missing files among the manifest's items, and has the server make their blocks. */
struct problem release_upload_files(struct release_upload *upload);
