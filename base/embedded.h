/* The files that are compiled into the server: migrations, templates and static files. The build
 * writes the table. */
#pragma once

#include "base/text/span.h"

struct embedded_file {
    const char *path;    /* from the project's root */
    struct span content; /* terminated */
};

/* Sorted by path, and ended by a NULL path. */
extern const struct embedded_file embedded_files[];
