#include "client/launcher/local_files.h"

#include "base/os/file.h"
#include "base/table.h"
#include "client/launcher/versions.h"

enum {
    /* A disk is taken to be this many times as fast as the network. */
    DISK_ADVANTAGE = 100,
    MAX_DEPTH = 32,
};

/* The values of `contents`. */
enum {
    CONTENT_UNCHANGED = 1, /* the release has it, and it is not being fetched */
    CONTENT_WANTED,
    CONTENT_LISTED,
};

struct local_search {
    struct arena *arena;
    struct fetch_request *request;
    struct table contents;
    const char *top;
    const struct manifest *manifest; /* of the folder `top` */
    ARRAY_OF(const char *) unchanged;
    int64_t unchanged_size;
};

static void consider_file(struct local_search *search, const char *name, const char *path,
                          int64_t size)
{
    const struct manifest_item *item = manifest_find(search->manifest, name);
    uint64_t known = 0;
    if (item && item->content.size == size) {
        /* A content that is being fetched is not remembered, because each copy of it is damaged,
         * and each may be damaged elsewhere. */
        const uint64_t key = digest_key(&item->content.digest);
        known = table_number(&search->contents, key);
        if (known != CONTENT_WANTED)
            table_set_number(&search->contents, key, CONTENT_LISTED);
    }
    if (known == CONTENT_UNCHANGED) {
        *ARENA_PUSH(search->arena, search->unchanged) = path;
        search->unchanged_size += size;
    } else if (known != CONTENT_LISTED) {
        *ARENA_PUSH(search->arena, search->request->local_files) = path;
    }
}

/* `prefix` is empty, or a subfolder of the top with a trailing slash. */
static void search_folder(struct local_search *search, const char *prefix, int depth)
{
    struct file_names names = {0};
    file_list(search->arena, arena_format(search->arena, "%s/%s", search->top, prefix), &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *path =
            arena_format(search->arena, "%s/%s%s", search->top, prefix, names.items[i]);
        const char *name = path + strlen(search->top) + 1;
        const struct file_status status = file_status(path);
        if (status.kind == PATH_FOLDER && depth < MAX_DEPTH)
            search_folder(search, arena_format(search->arena, "%s/", name), depth + 1);
        else if (status.kind == PATH_FILE && status.size >= CHUNK_MIN_SEARCHED_FILE)
            consider_file(search, name, path, status.size);
    }
}

static void search_version(struct local_search *search, const char *top,
                           const struct manifest *manifest)
{
    search->top = top;
    search->manifest = manifest;
    search_folder(search, "", 0);
}

void local_files_list(struct install *install, struct fetch_request *request)
{
    const struct manifest *release = request->manifest;
    int64_t searched_size = 0;
    for (size_t i = 0; i < request->files.count; i++)
        if (request->files.items[i]->content.size >= CHUNK_MIN_SEARCHED_FILE)
            searched_size += request->files.items[i]->content.size;
    if (!searched_size || !release->blocks.count)
        return;

    struct local_search search = {&install->arena, request};
    for (size_t i = 0; i < release->items.count; i++)
        table_set_number(&search.contents, digest_key(&release->items.items[i].content.digest),
                         CONTENT_UNCHANGED);
    for (size_t i = 0; i < request->files.count; i++)
        table_set_number(&search.contents, digest_key(&request->files.items[i]->content.digest),
                         CONTENT_WANTED);
    search_version(&search, request->folder, release);
    const struct version_list all = versions_list(install);
    for (size_t i = 0; i < all.count; i++) {
        const char *folder = versions_folder(install, &all.items[i]);
        struct manifest manifest;
        if (strcmp(folder, request->folder) != 0 &&
            !versions_read_manifest(install, &all.items[i], &manifest).code)
            search_version(&search, folder, &manifest);
    }
    table_free(&search.contents);
    if (search.unchanged_size / DISK_ADVANTAGE <= searched_size)
        for (size_t i = 0; i < search.unchanged.count; i++)
            *ARENA_PUSH(&install->arena, request->local_files) = search.unchanged.items[i];
}
