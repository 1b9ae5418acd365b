/* Makes a folder match a manifest. Both a new version and a repair use this. */
#pragma once

#include "client/launcher/versions.h"
#include "client/net/http_client.h"

struct assembly_result {
    ARRAY_OF(const char *) changed; /* the paths that were missing or wrong */
    int64_t downloaded;             /* bytes */
};

struct download_hosts {
    struct http_client *server;
    /* The mirror to try first, or "" for none. With NULL the server is asked for it, once something
     * has to be downloaded. */
    const char *files_url;
};

/* Keeps the files that are correct, clones or copies those that another installed version has, and
 * fetches the rest (see fetch/fetch.h). If the mirror fails or lies, it says so and goes on with
 * the server. Files that the manifest does not list are left alone. On success the folder has been
 * synced to disk. The caller must hold the install's lock. */
struct problem assemble_folder(struct install *install, const struct download_hosts *hosts,
                               const struct manifest *manifest, const char *folder,
                               bool shows_progress, struct assembly_result *result);
