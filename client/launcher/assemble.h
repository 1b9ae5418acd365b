/* Makes a folder match a manifest. Both a new version and a repair use this. */
#pragma once

#include "client/launcher/versions.h"
#include "client/net/http_client.h"

struct assembly_result {
    ARRAY_OF(const char *) changed; /* the paths that were missing or wrong */
    int64_t downloaded;             /* bytes */
};

/* Keeps the files that are correct, copies those that another installed version has, and downloads
 * the rest, resuming any partial download. A file gets its final name only after its hash has been
 * checked. Files that the manifest does not list are left alone. On success the folder has been
 * synced to disk. The caller must hold the install's lock. */
struct problem assemble_folder(struct install *install, struct http_client *client,
                               const struct manifest *manifest, const char *folder,
                               bool shows_progress, struct assembly_result *result);
