#include "client/launcher/assemble.h"

#include "base/os/file.h"
#include "base/table.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef ARRAY_OF(const struct manifest_item *) item_list;

struct download {
    const struct manifest_item *item;
    struct hashed_file draft;
    bool resumed;
};

struct assembly {
    struct install *install;
    struct arena *arena;
    const char *folder;
    mode_t allowed; /* by the umask */
    struct assembly_result *result;
    struct table sources; /* by digest_key(): the path of a local file that should have it */
    item_list wanted;
    item_list queue;   /* to download */
    item_list repeats; /* the same content as one in the queue */
    item_list spoilt;  /* resumed from a start that proved wrong */
    struct download downloads[HTTP_CLIENT_PARALLEL];
    struct progress progress;
};

static const char *place_of(struct assembly *assembly, const struct manifest_item *item)
{
    return arena_format(assembly->arena, "%s/%s", assembly->folder, item->path);
}

static mode_t mode_of(const struct assembly *assembly, const struct manifest_item *item)
{
    return (item->executable ? 0777 : 0666) & assembly->allowed;
}

static void note_source(struct assembly *assembly, const char *folder,
                        const struct manifest_item *item)
{
    table_set_pointer(&assembly->sources, digest_key(&item->content.digest),
                      arena_format(assembly->arena, "%s/%s", folder, item->path));
}

static void find_sources(struct assembly *assembly)
{
    const struct version_list all = versions_list(assembly->install);
    for (size_t i = all.count; i--;) {
        const char *folder = versions_folder(assembly->install, &all.items[i]);
        struct manifest manifest;
        if (strcmp(folder, assembly->folder) == 0 ||
            versions_manifest(assembly->install, &all.items[i], &manifest).code)
            continue;
        for (size_t each = 0; each < manifest.items.count; each++)
            if (manifest.items.items[each].kind == ITEM_FILE)
                note_source(assembly, folder, &manifest.items.items[each]);
    }
}

static bool is_right(const struct manifest_item *item, const char *path, const struct stat *status)
{
    if (item->kind == ITEM_FOLDER)
        return S_ISDIR(status->st_mode);
    char target[PATH_MAX] = "";
    if (item->kind == ITEM_LINK)
        return readlink(path, target, sizeof target - 1) > 0 && strcmp(target, item->target) == 0;
    struct content content;
    return S_ISREG(status->st_mode) && status->st_size == item->content.size &&
           !content_of_file(path, &content).code && content_equal(&content, &item->content);
}

/* Puts right all but a file's content. A folder comes before what it holds, so no link is followed.
 */
static struct problem inspect(struct assembly *assembly, const struct manifest_item *item)
{
    const char *path = place_of(assembly, item);
    struct stat status = {0};
    const bool right = lstat(path, &status) == 0 && is_right(item, path, &status);
    if (right && item->kind == ITEM_FILE)
        note_source(assembly, assembly->folder, item);
    if (right && (item->kind != ITEM_FILE || !!(status.st_mode & S_IXUSR) == item->executable))
        return NO_PROBLEM;
    *ARENA_PUSH(assembly->arena, assembly->result->changed) = item->path;
    if (right)
        return chmod(path, mode_of(assembly, item)) == 0 ? NO_PROBLEM
                                                         : file_problem("repair", path);
    if (item->kind != ITEM_FILE || S_ISDIR(status.st_mode))
        TRY(file_remove(path));
    if (item->kind == ITEM_FILE)
        *ARENA_PUSH(assembly->arena, assembly->wanted) = item;
    else if (item->kind == ITEM_LINK ? symlink(item->target, path) : mkdir(path, 0777))
        return file_problem("make", path);
    return NO_PROBLEM;
}

/* Closes the draft, and gives it the item's name if it has the item's content. */
static struct problem place(struct assembly *assembly, const struct manifest_item *item,
                            struct hashed_file *draft, bool *placed)
{
    const struct content content = hashed_file_close(draft);
    *placed = content_equal(&content, &item->content);
    if (!*placed)
        return file_remove(draft->path);
    const char *path = place_of(assembly, item);
    if (chmod(draft->path, mode_of(assembly, item)) != 0 || rename(draft->path, path) != 0)
        return file_problem("write", path);
    note_source(assembly, assembly->folder, item);
    return NO_PROBLEM;
}

/* A copy and not a link, so that a game which writes to its files spoils one version only. */
static struct problem copy(struct assembly *assembly, const struct manifest_item *item,
                           bool *placed)
{
    const char *source = table_pointer(&assembly->sources, digest_key(&item->content.digest));
    struct stat status;
    *placed = false;
    if (!source || stat(source, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size != item->content.size)
        return NO_PROBLEM;
    struct hashed_file draft;
    const char *path = install_path(assembly->install, ".launcher/downloads/copy");
    unlink(path);
    TRY(hashed_file_open(&draft, path));
    const int file = open(source, O_RDONLY | O_CLOEXEC);
    const struct problem copying =
        file < 0 ? NO_PROBLEM : file_stream(file, source, hashed_file_write, &draft);
    if (file >= 0)
        close(file);
    TRY(place(assembly, item, &draft, placed));
    progress_add(&assembly->progress, *placed ? item->content.size : 0);
    return copying;
}

static struct problem copy_or_queue(struct assembly *assembly, struct table *queued,
                                    const struct manifest_item *item)
{
    const uint64_t key = digest_key(&item->content.digest);
    bool placed = false;
    if (table_number(queued, key)) {
        *ARENA_PUSH(assembly->arena, assembly->repeats) = item;
        return NO_PROBLEM;
    }
    TRY(copy(assembly, item, &placed));
    if (!placed) {
        *ARENA_PUSH(assembly->arena, assembly->queue) = item;
        table_set_number(queued, key, 1);
    }
    return NO_PROBLEM;
}

static struct problem end_download(void *context, size_t slot, struct problem problem)
{
    struct assembly *assembly = context;
    struct download *download = &assembly->downloads[slot];
    if (problem.code) {
        hashed_file_close(&download->draft);
        if (problem.code == PROBLEM_TOO_LARGE)
            unlink(download->draft.path);
        return problem;
    }
    bool placed;
    TRY(place(assembly, download->item, &download->draft, &placed));
    if (!placed && !download->resumed)
        return problem_of(PROBLEM_FORBIDDEN,
                          "the file \"%.400s\" was changed: its hash is not the signed one",
                          download->item->path);
    if (!placed)
        *ARENA_PUSH(assembly->arena, assembly->spoilt) = download->item;
    return NO_PROBLEM;
}

static struct problem begin_download(void *context, size_t index, size_t slot,
                                     struct transfer *transfer)
{
    struct assembly *assembly = context;
    struct download *download = &assembly->downloads[slot];
    const struct manifest_item *item = download->item = assembly->queue.items[index];
    const char *name = digest_text(assembly->arena, &item->content.digest);
    TRY(hashed_file_open(&download->draft,
                         install_path(assembly->install, ".launcher/downloads/%s", name)));
    download->resumed = download->draft.size > 0;
    progress_add(&assembly->progress, download->draft.size);
    if (download->draft.size >= item->content.size)
        return end_download(assembly, slot, NO_PROBLEM);
    assembly->result->downloaded += item->content.size - download->draft.size;
    *transfer =
        (struct transfer){.path = arena_format(assembly->arena, "/updates/files/%s", name),
                          .what = arena_format(assembly->arena, "the file \"%s\"", item->path),
                          .max = item->content.size,
                          .have = download->draft.size,
                          .take = hashed_file_write,
                          .context = &download->draft,
                          .progress = &assembly->progress};
    return NO_PROBLEM;
}

/* Each round leaves only the repeats of what it fetched, and the files that it must start afresh.
 */
static struct problem fill_once(struct assembly *assembly, struct http_client *client)
{
    struct table queued = {0};
    struct problem problem = NO_PROBLEM;
    assembly->queue = assembly->repeats = assembly->spoilt = (item_list){0};
    for (size_t i = 0; i < assembly->wanted.count && !problem.code; i++)
        problem = copy_or_queue(assembly, &queued, assembly->wanted.items[i]);
    table_free(&queued);
    TRY(problem);
    TRY(http_client_run(client, &(struct http_client_batch){assembly, assembly->queue.count,
                                                            begin_download, end_download}));
    assembly->wanted = assembly->repeats;
    for (size_t i = 0; i < assembly->spoilt.count; i++)
        *ARENA_PUSH(assembly->arena, assembly->wanted) = assembly->spoilt.items[i];
    return NO_PROBLEM;
}

static struct problem assemble_all(struct assembly *assembly, struct http_client *client,
                                   const struct manifest *manifest, bool shows_progress)
{
    const char *downloads = install_path(assembly->install, ".launcher/downloads");
    TRY(file_make_folder(downloads, 0777));
    TRY(file_make_folder(assembly->folder, 0777));
    find_sources(assembly);
    for (size_t i = 0; i < manifest->items.count; i++)
        TRY(inspect(assembly, &manifest->items.items[i]));
    int64_t size = 0;
    for (size_t i = 0; i < assembly->wanted.count; i++)
        size += assembly->wanted.items[i]->content.size;
    if (shows_progress)
        assembly->progress = progress_start("Installing", size);
    while (assembly->wanted.count)
        TRY(fill_once(assembly, client));
    TRY(file_sync_tree(assembly->folder));
    return file_remove(downloads);
}

struct problem assemble(struct install *install, struct http_client *client,
                        const struct manifest *manifest, const char *folder, bool shows_progress,
                        struct assembly_result *result)
{
    const mode_t mask = umask(0);
    umask(mask);
    *result = (struct assembly_result){0};
    struct assembly assembly = {install, &install->arena, folder, ~mask, result};
    const struct problem problem = assemble_all(&assembly, client, manifest, shows_progress);
    progress_end(&assembly.progress);
    table_free(&assembly.sources);
    return problem;
}
