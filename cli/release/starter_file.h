/* Makes the file that a player downloads. */
#pragma once

#include "formats/starter/starter.h"

struct starter_file {
    struct span program;
    struct span download; /* the program for Windows, and a .tar.gz that holds it for Linux */
    const char *name;     /* of the download */
};

/* Makes the starter in the arena. Unless `sign` is NULL, the shell runs it with the program's path
 * as one more argument, and it must change that file in place. Without it, the same input always
 * gives the same bytes. */
struct problem starter_file_make(struct arena *arena, const struct launcher_program *launcher,
                                 const struct starter *starter, const char *sign,
                                 struct starter_file *file);
