#include "cli/demo/folder.h"

#include "base/os/file.h"
#include "server/control/folder.h"

#include <fts.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define MARKER "SIMULATED"
#define MARKER_TEXT \
    "This folder holds simulated data. `muster demo` empties it each time it starts.\n"

/* Links inside the folder are removed, never followed. */
static struct problem empty_folder(char *folder, bool has_marker)
{
    FTS *walk = fts_open((char *[]){folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_XDEV, NULL);
    if (!walk)
        return file_problem("read", folder);
    struct problem problem = NO_PROBLEM;
    for (const FTSENT *entry; !problem.code && (entry = fts_read(walk));) {
        const bool is_kept = entry->fts_level == 0 ||
                             (entry->fts_level == 1 && (strcmp(entry->fts_name, MARKER) == 0 ||
                                                        strcmp(entry->fts_name, FOLDER_LOCK) == 0));
        if (entry->fts_info == FTS_DNR)
            problem = file_problem("read", entry->fts_path);
        else if (entry->fts_level > 0 && !has_marker)
            problem =
                problem_of(PROBLEM_INVALID_FIELD,
                           "%s holds files that no demo made. Give --data a new folder", folder);
        else if (!is_kept && entry->fts_info != FTS_D && remove(entry->fts_path) != 0)
            problem = file_problem("remove", entry->fts_path);
    }
    fts_close(walk);
    return problem;
}

struct problem demo_folder_prepare(struct arena *arena, const char *folder)
{
    TRY(file_make_folder(folder, 0700));
    const char *marker = arena_format(arena, "%s/" MARKER, folder);
    int lock;
    if (file_lock(arena_format(arena, "%s/" FOLDER_LOCK, folder), LOCK_EX | LOCK_NB, &lock).code ==
        PROBLEM_ALREADY_EXISTS)
        return problem_of(PROBLEM_ALREADY_EXISTS, "the data folder %s is in use by another server",
                          folder);
    const struct problem problem =
        empty_folder(arena_text(arena, folder), access(marker, F_OK) == 0);
    if (lock >= 0)
        close(lock);
    return problem.code ? problem : file_replace(marker, span_of(MARKER_TEXT), 0600);
}
