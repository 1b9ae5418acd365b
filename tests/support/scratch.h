/* A folder that a C test makes, and removes with file_remove(). */
#pragma once

#include "base/os/file.h"

#include <stdlib.h>

static inline const char *scratch_folder(struct arena *arena)
{
    const char *parent = getenv("TMPDIR");
    const char *folder = mkdtemp(arena_format(arena, "%s/muster-XXXXXX", parent ? parent : "/tmp"));
    if (!folder)
        abort();
    return folder;
}
