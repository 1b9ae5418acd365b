/* All that is published, at one moment. A catalogue never changes: each change makes a new one. */
#pragma once

#include "base/snapshot.h"
#include "base/types/uuid.h"
#include "db/releases.h"

/* How long before the admin's own metadata expires that it is worth a warning. */
#define EXPIRY_WARNING (90 * DAY)

struct repository {
    struct snapshot snapshot;
    struct arena arena;
    struct release_list releases; /* the newest version first, then by platform */
    struct signed_files signed_files;
    struct online_keys keys;
};

/* Returns a new snapshot, which the caller releases with snapshot_release(). */
const struct repository *repository_load(struct db *db);

/* With version 0, the latest. Each gives NULL if there is none. */
const struct signed_file *repository_signed_file(const struct repository *repository,
                                                 enum tuf_role role, int64_t version);
const struct release *repository_find(const struct repository *repository,
                                      const struct release_id *id);
const struct offer *release_offer(const struct release *release, const struct label *track);

/* The latest of a role, parsed. Its version is 0 if there is none. */
struct problem repository_metadata(const struct repository *repository, struct arena *arena,
                                   enum tuf_role role, struct tuf_metadata *metadata);

/* The server's key for a role of that root, or NULL. */
const struct tuf_signer *repository_signer(const struct repository *repository,
                                           const struct tuf_metadata *root, enum tuf_role role);

struct update_question {
    struct version version;
    struct label platform;
    struct label track;
    const struct uuid *install; /* without one, only a finished rollout counts */
};

/* The newest release for that install that is newer than what it has, or NULL. The update is
 * `critical` if that release is, or any that it skips. */
const struct release *repository_offer(const struct repository *repository,
                                       const struct update_question *question, bool *critical);
