#include "cli/simulation/folder.h"

#include "base/file.h"

#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define MARK "SIMULATED"
#define LOCK "lock"

/* Links inside the folder are removed, never followed. */
static struct problem empty(char *folder, bool ours)
{
    FTS *walk = fts_open((char *[]){folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_XDEV, NULL);
    if (!walk)
        return file_problem("read", folder);
    struct problem problem = NO_PROBLEM;
    for (const FTSENT *entry; !problem.code && (entry = fts_read(walk));) {
        const bool stays = entry->fts_level == 0 ||
                           (entry->fts_level == 1 && (strcmp(entry->fts_name, MARK) == 0 ||
                                                      strcmp(entry->fts_name, LOCK) == 0));
        if (entry->fts_info == FTS_DNR)
            problem = file_problem("read", entry->fts_path);
        else if (entry->fts_level > 0 && !ours)
            problem =
                problem_of(PROBLEM_INVALID_FIELD,
                           "%s holds files that no demo made. Give --data a new folder", folder);
        else if (!stays && entry->fts_info != FTS_D && remove(entry->fts_path) != 0)
            problem = file_problem("remove", entry->fts_path);
    }
    fts_close(walk);
    return problem;
}

static struct problem write_mark(const char *path)
{
    FILE *mark = fopen(path, "we");
    if (!mark)
        return file_problem("write", path);
    fputs("This folder holds simulated data. `muster demo` empties it each time it starts.\n",
          mark);
    return fclose(mark) == 0 ? NO_PROBLEM : file_problem("write", path);
}

struct problem folder_claim_for_demo(struct arena *arena, const char *folder)
{
    TRY(file_make_folder(folder, 0700));
    const char *mark = arena_format(arena, "%s/" MARK, folder);
    const int lock = open(arena_format(arena, "%s/" LOCK, folder), O_RDONLY | O_CLOEXEC);
    const struct problem problem =
        lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0
            ? problem_of(PROBLEM_ALREADY_EXISTS, "the data folder %s is in use by another server",
                         folder)
            : empty(arena_text(arena, folder), access(mark, F_OK) == 0);
    if (lock >= 0)
        close(lock);
    return problem.code ? problem : write_mark(mark);
}
