/* The portal's files: those compiled in, and over them those of portal.folder. All are read once,
 * at the start, and any thread may use them afterwards. */
#pragma once

#include "base/embedded.h"
#include "formats/mustache/mustache.h"

struct assets {
    struct arena arena;
    ARRAY_OF(struct embedded_file) files; /* with paths such as "static/portal.css" */
    /* Each file under templates/, named by the rest of its path less any ".html". */
    struct mustache_set templates;
    char stamp[17]; /* changes with any static file */
};

/* `folder` may be NULL. A broken template's problem gives the file and the line. */
struct problem assets_load(struct assets *assets, const char *folder);
void assets_free(struct assets *assets);

/* NULL if there is none. */
const struct span *assets_find(const struct assets *assets, const char *path);
