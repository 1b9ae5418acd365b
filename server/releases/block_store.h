/* The block files (formats/chunks/block.h) in DATA/releases/blocks/, and the compressed manifests
 * beside them. The server makes them from whole files that it has verified, so a publisher cannot
 * upload a block that disagrees with its release. Only one thread at a time may make them. */
#pragma once

#include "server/releases/blob_store.h"

/* Makes the manifest's blocks that are missing, and syncs them to disk. All of its files must have
 * been uploaded. It stops after about `max_bytes` of content, and `remaining` gets the bytes that
 * are left. A manifest whose blocks differ from its files is PROBLEM_MALFORMED. */
struct problem block_store_make(const struct blob_store *blob_store,
                                const struct manifest *manifest, int64_t max_bytes,
                                int64_t *remaining);

/* Stores a compressed copy of a stored manifest under its hash, unless it is too small to gain. */
struct problem block_store_compress_manifest(const struct blob_store *blob_store,
                                             const struct content *manifest);

/* Appends the chunk index of one whole stored file. */
struct problem block_store_index_file(const struct blob_store *blob_store,
                                      const struct digest *digest, struct buffer *index);
