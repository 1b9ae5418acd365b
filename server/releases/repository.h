/* The repository: an immutable snapshot of the releases, the signed metadata and the server's keys.
 * Any thread that holds one may call these functions. The pointers that they return point into the
 * repository. */
#pragma once

#include "base/snapshot.h"
#include "base/types/uuid.h"
#include "db/releases.h"

/* The publisher is warned this long before the root or the targets expire. */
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

/* These return NULL if there is no match. A `version` of 0 selects the latest file. */
const struct signed_file *repository_signed_file(const struct repository *repository,
                                                 enum tuf_role role, int64_t version);
const struct release *repository_find(const struct repository *repository,
                                      const struct release_id *id);
const struct offer *release_offer(const struct release *release, const struct label *track);

/* Returns whether every install on the track is offered the release. */
bool release_is_fully_rolled_out(const struct release *release, const struct label *track);

/* Returns the newest release that every install on the track is offered: its rollout is 100%, and
 * it was not withdrawn or recalled. A NULL `platform` matches any. Returns NULL if there is none.
 */
const struct release *repository_latest(const struct repository *repository,
                                        const struct label *platform, const struct label *track);

/* Returns the newest version that is fully rolled out on the default track for any platform, and is
 * not a prerelease. Returns NULL if there is none. */
const struct version *repository_latest_final_version(const struct repository *repository);

/* Parses the role's latest metadata into the arena. Its version is 0 if there is none. */
struct problem repository_metadata(const struct repository *repository, struct arena *arena,
                                   enum tuf_role role, struct tuf_metadata *metadata);

/* Returns the server's key with which it can sign for `role` under `root`, or NULL. */
const struct tuf_signer *repository_signer(const struct repository *repository,
                                           const struct tuf_metadata *root, enum tuf_role role);

struct update_question {
    struct version version;
    struct label platform;
    struct label track;
    const struct uuid *install; /* with NULL, only a rollout of 100% is offered */
};

/* Returns the newest release whose rollout includes the install, if that is newer than what the
 * install has, and otherwise NULL. `critical` is set if that release is critical, or if one that
 * the update skips is. */
const struct release *repository_offer(const struct repository *repository,
                                       const struct update_question *question, bool *critical);
