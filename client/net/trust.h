/* The client's side of TUF (The Update Framework): it gets from one trusted root to the current,
 * verified list of releases.
 *
 * Four roles sign metadata. The root names the keys of all four, and each new root must be signed
 * by the one before. The timestamp names the snapshot by version and hash, the snapshot names the
 * targets in the same way, and the targets hold the hash of each release's manifest. Verified
 * metadata is saved in a folder, so that a server cannot later replay an older version.
 *
 * Results are allocated in the arena that is passed in. Nothing here locks: the caller makes sure
 * that one process at a time uses the folder. */
#pragma once

#include "client/net/http_client.h"
#include "formats/tuf/manifest.h"
#include "formats/tuf/metadata.h"

struct trust {
    struct arena *arena;
    const char *folder; /* holds ROLE.json for each role: the newest that has been verified */
    struct tuf_metadata roles[TUF_ROLES];
};

/* Loads the saved metadata. The root must be valid, and any other file that is missing or invalid
 * is ignored. Expiry is not checked. */
struct problem trust_load(struct arena *arena, const char *folder, struct trust *trust);

/* Fetches, verifies and saves the server's current metadata. It refuses metadata that is badly
 * signed, older than the saved version, inconsistent between roles, or expired at the time `wall`.
 * Each file is saved as soon as it has been verified, so it stays even if a later one is refused.
 */
struct problem trust_refresh(struct trust *trust, struct http_client *client, int64_t wall);

/* Returns whether a failed download means that the host has no such file. A bucket that may not be
 * listed, such as one on S3, answers 403 instead of 404. */
bool trust_is_absent(const struct problem *problem);

/* Fetches and verifies the root that follows `root`. If the server has none, next->version is 0. */
struct problem trust_fetch_next_root(struct http_client *client, struct arena *arena,
                                     const struct tuf_metadata *root, struct tuf_metadata *next);

/* Fetches and parses /updates/metadata/VERSION.ROLE.json, or the latest if `version` is 0. It does
 * not check signatures. */
struct problem trust_fetch(struct http_client *client, struct arena *arena, enum tuf_role role,
                           int64_t version, struct tuf_metadata *metadata);

/* Reads and parses a metadata file. It does not check signatures. */
struct problem trust_read_file(struct arena *arena, const char *path, enum tuf_role role,
                               struct tuf_metadata *metadata);

/* Fetches a release's manifest, and checks it against the size and hash in `target`. */
struct problem trust_fetch_manifest(struct http_client *client, struct arena *arena,
                                    const struct tuf_target *target, struct span *bytes);
