#include "cli/release/scan.h"

#include "base/os/file.h"
#include "base/terminal/progress.h"
#include "formats/chunks/layout.h"
#include "formats/tuf/platform.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct folder_scan {
    struct arena *arena;
    const char *top;
    const char *entry;
    struct manifest *manifest;
};

static struct problem scan_folder(const struct folder_scan *scan, const char *prefix);

static struct problem scan_item(const struct folder_scan *scan, const char *path)
{
    const char *full_path = arena_format(scan->arena, "%s/%s", scan->top, path);
    struct stat status;
    if (lstat(full_path, &status) != 0)
        return file_problem("read", full_path);
    struct manifest_item item = {.path = path, .kind = ITEM_FOLDER};
    if (S_ISREG(status.st_mode)) {
        item.kind = ITEM_FILE;
        item.content.size = status.st_size;
        /* The entry point is always executable, because an archive made on Windows loses that
         * bit. */
        item.executable = status.st_mode & S_IXUSR || strcmp(path, scan->entry) == 0;
    } else if (S_ISLNK(status.st_mode)) {
        char *target = arena_alloc(scan->arena, (size_t)status.st_size + 1, 1);
        if (readlink(full_path, target, (size_t)status.st_size) < 0)
            return file_problem("read", full_path);
        item.kind = ITEM_LINK;
        item.target = target;
    } else if (!S_ISDIR(status.st_mode)) {
        return problem_of(PROBLEM_MALFORMED, "%s is not a file, a folder or a link", full_path);
    }
    *ARENA_PUSH(scan->arena, scan->manifest->items) = item;
    return item.kind == ITEM_FOLDER ? scan_folder(scan, arena_format(scan->arena, "%s/", path))
                                    : NO_PROBLEM;
}

static struct problem scan_folder(const struct folder_scan *scan, const char *prefix)
{
    struct file_names names;
    TRY(file_list(scan->arena, arena_format(scan->arena, "%s/%s", scan->top, prefix), &names));
    for (size_t i = 0; i < names.count; i++)
        TRY(scan_item(scan, arena_format(scan->arena, "%s%s", prefix, names.items[i])));
    return NO_PROBLEM;
}

/* Resolves `path` into `real`, and returns the part of that which is relative to the folder.
 * Returns NULL if the path does not exist or is outside the folder. */
static const char *relative_path(const char *folder, const char *path, char real[PATH_MAX])
{
    char top[PATH_MAX];
    if (!realpath(folder, top) || !realpath(path, real))
        return NULL;
    const size_t length = strlen(top);
    if (strncmp(real, top, length) != 0 || (real[length] && real[length] != '/'))
        return NULL;
    return real + length + (real[length] == '/');
}

bool release_folder_contains(const char *folder, const char *path)
{
    char real[PATH_MAX];
    return relative_path(folder, path, real) != NULL;
}

struct problem release_folder_scan(struct arena *arena, const char *folder, const char *entry,
                                   struct manifest *manifest)
{
    if (access(folder, F_OK) != 0)
        return file_problem("read the folder", folder);
    char real[PATH_MAX];
    const char *entry_path = entry[0] == '/' ? entry : arena_format(arena, "%s/%s", folder, entry);
    const char *inside = relative_path(folder, entry_path, real);
    if (!inside)
        return problem_of(PROBLEM_INVALID_FIELD, "the entry point \"%.250s\" %s %.250s", entry,
                          access(entry_path, F_OK) == 0 ? "is outside" : "is missing from", folder);
    manifest->entry = arena_text(arena, inside);
    TRY(scan_folder(&(struct folder_scan){arena, folder, manifest->entry, manifest}, ""));
    TRY(manifest_check(manifest));
    return manifest_check_portable(manifest);
}

struct file_hasher {
    crypto_hash_sha256_state state;
    int64_t size;
    struct chunker chunker;
    struct progress progress;
};

static struct problem hash_bytes(void *context, struct span bytes)
{
    struct file_hasher *hasher = context;
    crypto_hash_sha256_update(&hasher->state, (const uint8_t *)bytes.data, bytes.length);
    hasher->size += (int64_t)bytes.length;
    progress_add(&hasher->progress, (int64_t)bytes.length);
    return chunker_add(&hasher->chunker, bytes);
}

/* Reads the file once, so that its hash and its chunks agree even if it is changing. */
static struct problem hash_file(struct file_hasher *hasher, const char *path,
                                struct content *content)
{
    int file;
    TRY(file_open(path, OPEN_TO_READ_NO_LINK, &file));
    crypto_hash_sha256_init(&hasher->state);
    hasher->size = 0;
    const struct problem problem = file_stream(file, path, hash_bytes, hasher);
    file_close(file);
    chunker_end_file(&hasher->chunker);
    content->size = hasher->size;
    crypto_hash_sha256_final(&hasher->state, content->digest.bytes);
    return problem;
}

struct problem release_folder_hash(struct arena *arena, const char *folder,
                                   struct manifest *manifest, struct span **indexes)
{
    struct file_hasher hasher = {.progress = progress_start("Hashing", manifest_size(manifest))};
    struct problem problem = NO_PROBLEM;
    *indexes = arena_alloc(arena, manifest->items.count, sizeof **indexes);
    for (size_t i = 0; i < manifest->items.count && !problem.code; i++) {
        struct manifest_item *item = &manifest->items.items[i];
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, item->path);
        hasher.chunker.index.length = 0;
        if (item->kind == ITEM_FILE)
            problem = hash_file(&hasher, path, &item->content);
        const struct span index = chunker_index(&hasher.chunker);
        (*indexes)[i] = (struct span){arena_copy(arena, index.data, index.length), index.length};
    }
    progress_end(&hasher.progress);
    chunker_free(&hasher.chunker);
    if (!problem.code)
        layout_add_blocks(arena, manifest, *indexes);
    return problem;
}

void release_folder_warn_of_links(const char *folder, const struct manifest *manifest)
{
    for (size_t i = 0; i < manifest->items.count; i++) {
        const struct manifest_item *item = &manifest->items.items[i];
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, item->path);
        if (item->kind == ITEM_LINK && !file_exists(path))
            fprintf(stderr, "warning: the link \"%s\" points at \"%s\", which leads to nothing\n",
                    item->path, item->target);
    }
}

void release_folder_warn_of_entry(const char *folder, const struct manifest *manifest)
{
    struct arena arena = {0};
    const char *path = arena_format(&arena, "%s/%s", folder, manifest->entry);
    char start[4] = "";
    int file;
    if (!file_open(path, OPEN_TO_READ, &file).code) {
        file_read_at(file, path, 0, start, sizeof start, &(size_t){0});
        file_close(file);
    }
    arena_free(&arena);
    const enum platform_system built_for = memcmp(start, "MZ", 2) == 0        ? SYSTEM_WINDOWS
                                           : memcmp(start, "\177ELF", 4) == 0 ? SYSTEM_LINUX
                                                                              : SYSTEM_UNKNOWN;
    const enum platform_system system = platform_traits_of(&manifest->id.platform).system;
    if (built_for != SYSTEM_UNKNOWN && built_for != system && system != SYSTEM_UNKNOWN &&
        system != SYSTEM_ANDROID)
        fprintf(stderr,
                "warning: %s is a program for %s, but was published for %s. If that is a mistake, "
                "recall it\n",
                manifest->entry, platform_system_name(built_for), manifest->id.platform.text);
}
