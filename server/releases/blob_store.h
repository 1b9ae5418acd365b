/* The files of releases, each stored once under its hash in DATA/releases/files/. An upload waits
 * in incoming/ until a signed release needs it, and what still waits at the next start is dropped.
 * Any thread may call, but only blob_store_open_file() is quick enough for a network thread. */
#pragma once

#include "formats/tuf/manifest.h"

struct blob_store {
    const char *files;
    const char *incoming;
    const char *drafts;
};

/* The paths go into the arena. */
struct problem blob_store_open(struct arena *arena, const char *data_folder,
                               struct blob_store *blob_store);

/* A file on its way in. It is never held in memory. */
struct upload {
    const struct blob_store *blob_store;
    struct hashed_file draft;
    bool open;
};

struct problem upload_begin(const struct blob_store *blob_store, struct arena *arena,
                            struct upload *upload);
struct problem upload_add(struct upload *upload, struct span piece);
/* Keeps the file if it has that hash. */
struct problem upload_finish(struct upload *upload, const struct digest *digest);
/* Does nothing after upload_finish(). */
void upload_abandon(struct upload *upload);

struct digests {
    struct digest *items;
    size_t count;
};

/* Reads and checks a manifest that is stored or waiting. PROBLEM_NOT_FOUND if it is neither. */
struct problem blob_store_read_manifest(const struct blob_store *blob_store, struct arena *arena,
                                        const struct digest *digest, struct manifest *manifest);

/* The manifest's files that are neither stored nor waiting, each once. */
struct digests blob_store_missing(const struct blob_store *blob_store, struct arena *arena,
                                  const struct manifest *manifest);

/* Stores a manifest and its files so that they survive a power cut. */
struct problem blob_store_keep(const struct blob_store *blob_store, const struct digest *digest,
                               const struct manifest *manifest);

/* Opens a stored file for the caller to close. */
struct problem blob_store_open_file(const struct blob_store *blob_store,
                                    const struct digest *digest, int *file, int64_t *size);
