/* The portal's templates and static files. A file in portal.folder replaces the built-in file of
 * the same path. All are read once, at the start, and any thread may use them afterwards. */
#pragma once

#include "base/embedded.h"
#include "formats/mustache/mustache.h"

struct assets {
    struct arena arena;
    ARRAY_OF(struct embedded_file) files; /* with paths such as "static/portal.css" */
    /* Each file under templates/, named by the rest of its path less any ".html". */
    struct mustache_set templates;
    char stamp[17]; /* a hash of all files, which links carry so that browsers can cache them */
};

/* `folder` may be NULL. If a template is broken, the problem names its file and line. Call
 * assets_free() after a problem too. */
struct problem assets_load(struct assets *assets, const char *folder);
void assets_free(struct assets *assets);

/* Returns the file's content, or NULL if there is no such file. */
const struct span *assets_find(const struct assets *assets, const char *path);
