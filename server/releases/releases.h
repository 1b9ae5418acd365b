/* Releases: the game's signed versions, their files, and who is offered which.
 *
 * The publisher signs the root and the list of targets on another machine. The server verifies what
 * it receives, signs the snapshot and the timestamp with its own "online" keys, and chooses which
 * of the signed releases an install is offered. So the server can withhold a release, but cannot
 * make one.
 *
 * A release's files are on disk (blob_store.h) before the commit that lists it. Readers use an
 * immutable snapshot, the repository (repository.h), which is replaced after each commit.
 *
 * Any thread may call releases_hold(), releases_blob_store() and releases_fetchers(). The other
 * calls wait for the disk, so they belong on a worker. The one lock is described in state.h. */
#pragma once

#include "server/releases/blob_store.h"
#include "server/releases/repository.h"
#include "server/services.h"

struct releases;

struct problem releases_open(const struct services *services, struct releases **releases);
/* Call this after the store has stopped. `releases` may be NULL. */
void releases_close(struct releases *releases);

/* Signs a new snapshot and timestamp once a day, long before they expire. */
periodic_task releases_tick;

/* Returns the current repository, which lasts until the caller calls snapshot_release(). */
const struct repository *releases_hold(struct releases *releases);

const struct blob_store *releases_blob_store(const struct releases *releases);

/* Returns the threads that fetch files from a shared database, so that the workers of pages do not
 * wait for that. Without a shared database it returns NULL. */
struct workers *releases_fetchers(const struct releases *releases);

/* Creates and stores an online key, which the next root may name for the snapshot or the timestamp
 * role. */
struct problem releases_new_key(struct releases *releases, struct tuf_key *key);

/* Lists stored files that probably share chunks with the manifest's missing ones: the large files
 * of the release before it that it no longer has. */
struct digests releases_patch_sources(struct releases *releases, struct arena *arena,
                                      const struct manifest *manifest);

/* Makes some seconds' worth of the blocks of a manifest whose files have all been uploaded.
 * `remaining` gets the bytes that are left. releases_accept() makes any that are still missing, but
 * for a large release that would outlast a request. */
struct problem releases_make_blocks(struct releases *releases, const struct manifest *manifest,
                                    int64_t *remaining);

/* The metadata that a publisher sends. */
struct signed_metadata {
    ARRAY_OF(const char *) roots; /* in order; those that the server has are only compared */
    const char *targets;
    /* The rollout of a release on a track that is new to it. With NULL, it is the release's highest
     * rollout so far, or 100 for a new release. */
    const int64_t *percent;
    bool restoring; /* accept releases whose files are missing, and leave them unlisted */
};

/* Verifies and stores the metadata, and publishes the releases that it adds. Either all of it is
 * stored or none. Sending the same metadata again changes nothing. */
struct problem releases_accept(struct releases *releases, const struct signed_metadata *received);

/* The releases of one version. An empty platform or track selects all. */
struct release_selection {
    struct release_id id;
    struct label track;
};

/* Whether the release is among the selected. Any thread. */
bool selection_has(const struct release_selection *selection, const struct release *release);

/* Sets the percentage of installs that are offered the selected releases. `count` gets their
 * number. Returns PROBLEM_NOT_FOUND if there are none, or if all are withdrawn. */
struct problem releases_roll_out(struct releases *releases,
                                 const struct release_selection *selection, int64_t percent,
                                 int64_t *count);

/* Stops offering the selected releases, permanently. Installs that have one keep it. `count` gets
 * their number. Returns PROBLEM_NOT_FOUND if there are none. */
struct problem releases_withdraw(struct releases *releases,
                                 const struct release_selection *selection, int64_t *count);

struct prune_request {
    int64_t keep; /* the newest releases to keep, on each track of each platform */
    bool preview; /* only report what would be done */
};

struct prune_result {
    ARRAY_OF(struct release_id) releases; /* those that were not pruned before */
    int64_t files;
    int64_t bytes;
};

/* Withdraws the releases that are not kept, and deletes the files that no kept release uses.
 * Besides the newest, it keeps each track's latest full rollout, the release whose starter that
 * track offers, and the fallbacks of recalls. Without a shared database, it is refused while a
 * backup or a check runs. The result is allocated in the arena. */
struct problem releases_prune(struct releases *releases, const struct prune_request *request,
                              struct arena *arena, struct prune_result *result);
