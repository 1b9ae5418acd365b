#include "base/installed.h"

#include "base/os/file.h"
#include "base/os/system.h"

const char *installed_find(struct arena *arena, const char *name)
{
    static const char *const folders[] = {"", "../lib/muster/"};
    const char *program = program_path(arena);
    for (size_t i = 0; program && i < COUNT_OF(folders); i++) {
        const char *path = arena_format(arena, "%.*s/%s%s", (int)(strrchr(program, '/') - program),
                                        program, folders[i], name);
        if (file_exists(path))
            return path;
    }
    return NULL;
}
