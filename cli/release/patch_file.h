/* Writes a file's patch (formats/chunks/patch.h) to a temporary file. */
#pragma once

#include "base/crypto/digest.h"
#include "formats/chunks/finder.h"

/* The files on the server that a patch may copy from. */
struct patch_sources {
    struct chunk_finder finder; /* its sources are places in `files` */
    ARRAY_OF(struct digest) files;
};

/* Makes the patch for the file at `path`, whose chunk index is `index`. `patch` gets the temporary
 * file's path, and the caller deletes that file. It gets NULL if the sources have too little of the
 * file to be of use, and after a problem. */
struct problem patch_file_make(struct arena *arena, const struct patch_sources *sources,
                               const char *path, struct span index, const char **patch);
