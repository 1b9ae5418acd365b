#include "cli/release/folder.h"

#include "base/os/file.h"
#include "base/terminal/progress.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct scan {
    struct arena *arena;
    const char *top;
    const char *entry;
    struct manifest *manifest;
};

static struct problem scan_folder(const struct scan *scan, const char *prefix);

static struct problem scan_item(const struct scan *scan, const char *path)
{
    const char *whole = arena_format(scan->arena, "%s/%s", scan->top, path);
    struct stat status;
    if (lstat(whole, &status) != 0)
        return file_problem("read", whole);
    struct manifest_item item = {.path = path, .kind = ITEM_FOLDER};
    if (S_ISREG(status.st_mode)) {
        item.kind = ITEM_FILE;
        item.content.size = status.st_size;
        /* An archive made on Windows loses the bit, and the game must start all the same. */
        item.executable = status.st_mode & S_IXUSR || strcmp(path, scan->entry) == 0;
    } else if (S_ISLNK(status.st_mode)) {
        char *target = arena_alloc(scan->arena, (size_t)status.st_size + 1, 1);
        if (readlink(whole, target, (size_t)status.st_size) < 0)
            return file_problem("read", whole);
        item.kind = ITEM_LINK;
        item.target = target;
    } else if (!S_ISDIR(status.st_mode)) {
        return problem_of(PROBLEM_MALFORMED, "%s is not a file, a folder or a link", whole);
    }
    *ARENA_PUSH(scan->arena, scan->manifest->items) = item;
    return item.kind == ITEM_FOLDER ? scan_folder(scan, arena_format(scan->arena, "%s/", path))
                                    : NO_PROBLEM;
}

static struct problem scan_folder(const struct scan *scan, const char *prefix)
{
    struct file_names names;
    TRY(file_list(scan->arena, arena_format(scan->arena, "%s/%s", scan->top, prefix), &names));
    for (size_t i = 0; i < names.count; i++)
        TRY(scan_item(scan, arena_format(scan->arena, "%s%s", prefix, names.items[i])));
    return NO_PROBLEM;
}

/* Where `path` really is, from the folder, within `real`. NULL if it is absent or outside. */
static const char *resolve(const char *folder, const char *path, char real[PATH_MAX])
{
    char top[PATH_MAX];
    if (!realpath(folder, top) || !realpath(path, real))
        return NULL;
    const size_t length = strlen(top);
    if (strncmp(real, top, length) != 0 || (real[length] && real[length] != '/'))
        return NULL;
    return real + length + (real[length] == '/');
}

bool release_folder_holds(const char *folder, const char *path)
{
    char real[PATH_MAX];
    return resolve(folder, path, real) != NULL;
}

struct problem release_folder_scan(struct arena *arena, const char *folder, const char *entry,
                                   struct manifest *manifest)
{
    if (access(folder, F_OK) != 0)
        return file_problem("read the folder", folder);
    char real[PATH_MAX];
    const char *typed = entry[0] == '/' ? entry : arena_format(arena, "%s/%s", folder, entry);
    const char *inside = resolve(folder, typed, real);
    if (!inside)
        return problem_of(PROBLEM_INVALID_FIELD, "the entry point \"%.250s\" %s %.250s", entry,
                          access(typed, F_OK) == 0 ? "is outside" : "is missing from", folder);
    manifest->entry = arena_text(arena, inside);
    TRY(scan_folder(&(struct scan){arena, folder, manifest->entry, manifest}, ""));
    TRY(manifest_check(manifest));
    return manifest_check_portable(manifest);
}

struct problem release_folder_hash(const char *folder, struct manifest *manifest)
{
    struct progress progress = progress_start("Hashing", manifest_size(manifest));
    struct problem problem = NO_PROBLEM;
    for (size_t i = 0; i < manifest->items.count && !problem.code; i++) {
        struct manifest_item *item = &manifest->items.items[i];
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, item->path);
        if (item->kind == ITEM_FILE)
            problem = content_of_file(path, &item->content);
        progress_add(&progress, item->content.size);
    }
    progress_end(&progress);
    return problem;
}
