#include "client/launcher/assemble.h"

#include "base/os/file.h"
#include "base/table.h"
#include "client/launcher/links.h"

typedef ARRAY_OF(const struct manifest_item *) item_list;

struct file_download {
    const struct manifest_item *item;
    struct hashed_file temporary;
    bool resumed;
};

struct assembly {
    struct install *install;
    struct arena *arena;
    const char *folder;
    struct assembly_result *result;
    struct table sources; /* from digest_key() to the path of a local file with that content */
    item_list missing;    /* files whose content is still needed */
    item_list queue;      /* files to download in this round */
    item_list duplicates; /* files with the same content as one in the queue */
    item_list restarts;   /* resumed downloads whose hash was wrong */
    struct file_download downloads[HTTP_CLIENT_PARALLEL];
    struct progress progress;
};

static const char *path_of(struct assembly *assembly, const struct manifest_item *item)
{
    return arena_format(assembly->arena, "%s/%s", assembly->folder, item->path);
}

static void add_source(struct assembly *assembly, const char *folder,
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
            versions_read_manifest(assembly->install, &all.items[i], &manifest).code)
            continue;
        for (size_t j = 0; j < manifest.items.count; j++)
            if (manifest.items.items[j].kind == ITEM_FILE)
                add_source(assembly, folder, &manifest.items.items[j]);
    }
}

static bool matches_item(struct assembly *assembly, const struct manifest_item *item,
                         const char *path, const struct file_status *status)
{
    if (item->kind == ITEM_FOLDER)
        return status->kind == PATH_FOLDER;
    if (item->kind == ITEM_LINK)
        return strcmp(file_read_link(assembly->arena, path), item->target) == 0;
    struct content content;
    return status->kind == PATH_FILE && status->size == item->content.size &&
           !content_of_file(path, &content).code && content_equal(&content, &item->content);
}

/* On a drive without modes nothing changes, and that is no repair. */
static struct problem repair_mode(struct assembly *assembly, const struct manifest_item *item,
                                  const char *path)
{
    TRY(file_set_executable(path, item->executable));
    if (file_status(path).executable == item->executable)
        *ARENA_PUSH(assembly->arena, assembly->result->changed) = item->path;
    return NO_PROBLEM;
}

/* Repairs a folder, a link or a file's mode, and adds a file with the wrong content to `missing`. A
 * manifest lists a folder before its contents, so a link that stands in a folder's place is
 * replaced before any path through it is used. */
static struct problem check_item(struct assembly *assembly, const struct manifest_item *item)
{
    const char *path = path_of(assembly, item);
    const struct file_status status = file_status(path);
    if (matches_item(assembly, item, path, &status)) {
        if (item->kind != ITEM_FILE)
            return NO_PROBLEM;
        add_source(assembly, assembly->folder, item);
        return status.executable == item->executable ? NO_PROBLEM
                                                     : repair_mode(assembly, item, path);
    }
    *ARENA_PUSH(assembly->arena, assembly->result->changed) = item->path;
    if (item->kind != ITEM_FILE || status.kind == PATH_FOLDER)
        TRY(file_remove(path));
    if (item->kind == ITEM_LINK)
        return file_make_link(item->target, path);
    if (item->kind == ITEM_FOLDER)
        return file_make_folder(path, 0777);
    *ARENA_PUSH(assembly->arena, assembly->missing) = item;
    return NO_PROBLEM;
}

/* Closes the temporary file. If it has the item's content, this renames it to the item's path and
 * sets `placed`. Otherwise it deletes the file. */
static struct problem move_into_place(struct assembly *assembly, const struct manifest_item *item,
                                      struct hashed_file *temporary, bool *placed)
{
    const struct content content = hashed_file_close(temporary);
    *placed = content_equal(&content, &item->content);
    if (!*placed)
        return file_remove(temporary->path);
    TRY(file_set_executable(temporary->path, item->executable));
    TRY(file_rename(temporary->path, path_of(assembly, item)));
    add_source(assembly, assembly->folder, item);
    return NO_PROBLEM;
}

/* Files are copied and not hard-linked, so that a game which writes to its own files damages only
 * one version. */
static struct problem copy_from_source(struct assembly *assembly, const struct manifest_item *item,
                                       bool *placed)
{
    const char *source = table_pointer(&assembly->sources, digest_key(&item->content.digest));
    const struct file_status status = source ? file_status(source) : (struct file_status){0};
    *placed = false;
    if (status.kind != PATH_FILE || status.size != item->content.size)
        return NO_PROBLEM;
    struct hashed_file temporary;
    const char *path = install_path(assembly->install, ".launcher/downloads/copy");
    file_remove(path);
    TRY(hashed_file_open(&temporary, path));
    int file;
    const struct problem copy_problem =
        file_open(source, OPEN_TO_READ, &file).code
            ? NO_PROBLEM
            : file_stream(file, source, hashed_file_write, &temporary);
    file_close(file);
    TRY(move_into_place(assembly, item, &temporary, placed));
    progress_add(&assembly->progress, *placed ? item->content.size : 0);
    return copy_problem;
}

static struct problem copy_or_queue(struct assembly *assembly, struct table *queued,
                                    const struct manifest_item *item)
{
    const uint64_t key = digest_key(&item->content.digest);
    bool placed = false;
    if (table_number(queued, key)) {
        *ARENA_PUSH(assembly->arena, assembly->duplicates) = item;
        return NO_PROBLEM;
    }
    TRY(copy_from_source(assembly, item, &placed));
    if (!placed) {
        *ARENA_PUSH(assembly->arena, assembly->queue) = item;
        table_set_number(queued, key, 1);
    }
    return NO_PROBLEM;
}

static struct problem end_download(void *context, size_t slot, struct problem problem)
{
    struct assembly *assembly = context;
    struct file_download *download = &assembly->downloads[slot];
    if (problem.code) {
        hashed_file_close(&download->temporary);
        if (problem.code == PROBLEM_TOO_LARGE)
            file_remove(download->temporary.path);
        return problem;
    }
    bool placed;
    TRY(move_into_place(assembly, download->item, &download->temporary, &placed));
    if (!placed && !download->resumed)
        return problem_of(PROBLEM_FORBIDDEN,
                          "the file \"%.400s\" was changed: its hash is not the signed one",
                          download->item->path);
    if (!placed)
        *ARENA_PUSH(assembly->arena, assembly->restarts) = download->item;
    return NO_PROBLEM;
}

static struct problem begin_download(void *context, size_t index, size_t slot,
                                     struct transfer *transfer)
{
    struct assembly *assembly = context;
    struct file_download *download = &assembly->downloads[slot];
    const struct manifest_item *item = download->item = assembly->queue.items[index];
    const char *name = digest_text(assembly->arena, &item->content.digest);
    TRY(hashed_file_open(&download->temporary,
                         install_path(assembly->install, ".launcher/downloads/%s", name)));
    download->resumed = download->temporary.size > 0;
    progress_add(&assembly->progress, download->temporary.size);
    if (download->temporary.size >= item->content.size)
        return end_download(assembly, slot, NO_PROBLEM);
    assembly->result->downloaded += item->content.size - download->temporary.size;
    *transfer = (struct transfer){.path = arena_format(assembly->arena, "/updates/files/%s", name),
                                  .description =
                                      arena_format(assembly->arena, "the file \"%s\"", item->path),
                                  .max_reply = item->content.size,
                                  .received = download->temporary.size,
                                  .on_data = hashed_file_write,
                                  .context = &download->temporary,
                                  .progress = &assembly->progress};
    return NO_PROBLEM;
}

/* Copies or downloads each distinct missing file. That leaves for the next round the duplicates,
 * which can then be copied, and the downloads that must restart from the beginning. */
static struct problem fetch_round(struct assembly *assembly, struct http_client *client)
{
    struct table queued = {0};
    struct problem problem = NO_PROBLEM;
    assembly->queue = assembly->duplicates = assembly->restarts = (item_list){0};
    for (size_t i = 0; i < assembly->missing.count && !problem.code; i++)
        problem = copy_or_queue(assembly, &queued, assembly->missing.items[i]);
    table_free(&queued);
    TRY(problem);
    TRY(http_client_run(client, &(struct http_client_batch){assembly, assembly->queue.count,
                                                            begin_download, end_download}));
    assembly->missing = assembly->duplicates;
    for (size_t i = 0; i < assembly->restarts.count; i++)
        *ARENA_PUSH(assembly->arena, assembly->missing) = assembly->restarts.items[i];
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
        TRY(check_item(assembly, &manifest->items.items[i]));
    int64_t size = 0;
    for (size_t i = 0; i < assembly->missing.count; i++)
        size += assembly->missing.items[i]->content.size;
    if (shows_progress)
        assembly->progress = progress_start("Installing", size);
    while (assembly->missing.count)
        TRY(fetch_round(assembly, client));
    TRY(file_sync_tree(assembly->folder));
    return file_remove(downloads);
}

struct problem assemble_folder(struct install *install, struct http_client *client,
                               const struct manifest *manifest, const char *folder,
                               bool shows_progress, struct assembly_result *result)
{
    *result = (struct assembly_result){0};
    struct manifest fitted = *manifest;
    TRY(links_fit_to_drive(install, &fitted));
    struct assembly assembly = {install, &install->arena, folder, result};
    const struct problem problem = assemble_all(&assembly, client, &fitted, shows_progress);
    progress_end(&assembly.progress);
    table_free(&assembly.sources);
    return problem;
}
