/* The files of releases, each stored once under its SHA-256 hash in DATA/releases/:
 *
 *     drafts/     uploads in progress
 *     incoming/   finished uploads that no signed release lists yet
 *     files/      the manifests and files of accepted releases, synced to disk
 *     blocks/     what block_store.h makes from them
 *
 * Each start empties the first two. There are no locks, because a file only ever appears by a
 * rename. Any thread may call these functions, but only blob_store_open_file() is quick enough for
 * a network thread.
 *
 * With a shared database, every file is stored there first (shared_files.h), and these folders, in
 * DATA/cache/, only cache it. A file that they lack is fetched when it is opened, so a network
 * thread must first ask blob_store_must_fetch(). */
#pragma once

#include "formats/chunks/patch.h"
#include "formats/tuf/manifest.h"
#include "server/releases/shared_files.h"

struct blob_store {
    const char *files;
    const char *incoming;
    const char *drafts;
    const char *blocks;          /* it exists once it has a file */
    struct shared_files *shared; /* or NULL */
};

/* Creates the folders. Their paths are allocated in the arena. */
struct problem blob_store_open(struct arena *arena, const char *data_folder,
                               struct blob_store *blob_store);

/* An upload in progress. It is written straight to the disk. */
struct upload {
    const struct blob_store *blob_store;
    struct hashed_file draft;
    struct patch_reader patch;
    bool open;
};

struct problem upload_begin(const struct blob_store *blob_store, struct arena *arena,
                            struct upload *upload);
/* These add the next bytes of the file itself, or of a patch that makes it. An upload uses only one
 * of them. */
struct problem upload_add(struct upload *upload, struct span piece);
struct problem upload_add_patch(struct upload *upload, struct span piece);
/* Moves the file to incoming/ if it has that hash, and otherwise deletes it. */
struct problem upload_finish(struct upload *upload, const struct digest *digest);
/* Deletes an unfinished upload. Does nothing after upload_finish(). */
void upload_abandon(struct upload *upload);

struct digests {
    struct digest *items;
    size_t count;
};

/* Reads and validates a manifest from incoming/ or files/. Returns PROBLEM_NOT_FOUND if it is in
 * neither. */
struct problem blob_store_read_manifest(const struct blob_store *blob_store, struct arena *arena,
                                        const struct digest *digest, struct manifest *manifest);

/* Lists, without duplicates, the manifest's files that are in neither folder. */
struct digests blob_store_missing(const struct blob_store *blob_store, struct arena *arena,
                                  const struct manifest *manifest);

/* Moves a manifest and its files to files/, and syncs them so that they survive a power cut. */
struct problem blob_store_keep(const struct blob_store *blob_store, const struct digest *digest,
                               const struct manifest *manifest);

/* Opens a whole file of an accepted release, or a block, by its hash. The caller closes it. Returns
 * PROBLEM_NOT_FOUND if there is none. */
struct problem blob_store_open_file(const struct blob_store *blob_store, enum blob_kind kind,
                                    const struct digest *digest, int *file, int64_t *size);
/* Does the same for a file, but also finds it in incoming/. */
struct problem blob_store_open_uploaded(const struct blob_store *blob_store,
                                        const struct digest *digest, int *file, int64_t *size);

/* Whether blob_store_open_file() would wait for the database. */
bool blob_store_must_fetch(const struct blob_store *blob_store, enum blob_kind kind,
                           const struct digest *digest);

bool blob_store_has_block(const struct blob_store *blob_store, const struct digest *name);

/* Deletes the cached files that the shared database no longer has. */
void blob_store_sweep_cache(const struct blob_store *blob_store);

/* Passes a range of a file in incoming/ or files/ to `consume`, piece by piece. A range that the
 * file does not have is PROBLEM_MALFORMED. */
struct problem blob_store_read_range(const struct blob_store *blob_store,
                                     const struct patch_copy *range,
                                     struct problem (*consume)(void *context, struct span piece),
                                     void *context);
