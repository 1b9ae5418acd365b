#include "server/store/disk_usage.h"

#include <sys/stat.h>
#include <sys/statvfs.h>

static int64_t size_of(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 ? file.st_size : 0;
}

struct disk_usage disk_usage_measure(struct arena *arena, const struct store *store,
                                     const char *database, const char *folder)
{
    struct statvfs disk;
    return (struct disk_usage){
        store_is_shared(store)
            ? store_shared_bytes(store)
            : size_of(database) + size_of(arena_format(arena, "%s-wal", database)),
        statvfs(folder, &disk) == 0 ? (int64_t)(disk.f_bavail * disk.f_frsize) : -1,
    };
}
