/* The files that are compiled into the program: the server's migrations, templates and static
 * files, or Vivarium's page and samples. scripts/embed generates the table during the build. */
#pragma once

#include "base/text/span.h"

struct embedded_file {
    const char *path;    /* from the project's root */
    struct span content; /* zero-terminated */
};

/* The table is sorted by path, and ends with a NULL path. */
extern const struct embedded_file embedded_files[];
