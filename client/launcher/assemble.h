/* Making a folder match a manifest, for a new version and for a repair alike. */
#pragma once

#include "client/launcher/versions.h"
#include "client/net/http_client.h"

struct assembly_result {
    ARRAY_OF(const char *) changed; /* the paths that were missing or wrong */
    int64_t downloaded;             /* bytes */
};

/* Keeps what is right, copies what a version on the shelf has, and downloads the rest, going on
 * from where an earlier try stopped. A file gets its name only once its hash is known to be right.
 * What the manifest does not list is left alone. */
struct problem assemble(struct install *install, struct http_client *client,
                        const struct manifest *manifest, const char *folder, bool shows_progress,
                        struct assembly_result *result);
