/* The client's side of TUF: from one trusted root to the list of releases that is current. */
#pragma once

#include "client/net/http_client.h"
#include "formats/tuf/manifest.h"
#include "formats/tuf/metadata.h"

struct trust {
    struct arena *arena;
    const char *folder; /* holds ROLE.json for each role: the newest that has been verified */
    struct tuf_metadata roles[TUF_ROLES];
};

/* Reads the folder, in which only the root must be sound. Expiry plays no part here. */
struct problem trust_load(struct arena *arena, const char *folder, struct trust *trust);

/* Brings it up to date. Refuses metadata that is forged, older than what it has, mixed or expired
 * at `wall`, and then keeps what it had, new roots aside. */
struct problem trust_refresh(struct trust *trust, struct http_client *client, int64_t wall);

/* The verified root that follows `root`. Its version is 0 where the server has none. */
struct problem trust_next_root(struct http_client *client, struct arena *arena,
                               const struct tuf_metadata *root, struct tuf_metadata *next);

/* Fetches /updates/metadata/VERSION.ROLE.json, or with version 0 the latest. Checks only its form.
 */
struct problem trust_fetch(struct http_client *client, struct arena *arena, enum tuf_role role,
                           int64_t version, struct tuf_metadata *metadata);

/* Reads a file of metadata. Checks only its form. */
struct problem trust_read(struct arena *arena, const char *path, enum tuf_role role,
                          struct tuf_metadata *metadata);

/* Fetches the bytes that a target vouches for. */
struct problem trust_fetch_manifest(struct http_client *client, struct arena *arena,
                                    const struct tuf_target *target, struct span *bytes);
