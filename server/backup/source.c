#include "server/backup/source.h"

#include "base/file.h"
#include "server/control/folder.h"

#include <sys/file.h>
#include <unistd.h>

static struct problem open_database(struct arena *arena, const char *folder, struct source *source)
{
    const char *path = folder_database(arena, folder);
    if (access(path, R_OK) != 0)
        return file_problem("read a server's data in", folder);
    TRY(file_lock(folder, LOCK_SH, &source->turn));
    /* With no write-ahead log no server runs. An ordinary reader would have to make one, which a
     * full or read-only disk does not allow. */
    if (access(arena_format(arena, "%s-wal", path), F_OK) != 0)
        return db_open_still(path, &source->db);
    close(source->turn);
    source->turn = -1;
    return db_open_reader(path, &source->db);
}

struct problem source_open(const char *folder, struct source *source)
{
    struct arena arena = {0};
    *source = (struct source){.turn = -1};
    const struct problem problem = open_database(&arena, folder, source);
    if (problem.code)
        source_close(source);
    arena_free(&arena);
    return problem;
}

void source_close(const struct source *source)
{
    db_close(source->db);
    if (source->turn >= 0)
        close(source->turn);
}
