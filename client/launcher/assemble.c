#include "client/launcher/assemble.h"

#include "base/os/file.h"
#include "base/table.h"
#include "base/terminal/options.h"
#include "client/launcher/display.h"
#include "client/launcher/links.h"
#include "client/launcher/local_files.h"
#include "client/net/version_check.h"

enum {
    MIRROR_RETRIES = 1,
};

typedef ARRAY_OF(const struct manifest_item *) item_list;

/* A local file that should have a certain content. */
struct local_copy {
    const char *path;
    const struct local_copy *next; /* one that was found earlier, or NULL */
};

struct assembly {
    struct install *install;
    struct arena *arena;
    const char *folder;
    struct assembly_result *result;
    struct table sources; /* from digest_key() to a struct local_copy */
    item_list missing;    /* files whose content is still needed */
    item_list duplicates; /* files with the same content as one that is being fetched */
    struct fetch_request request;
    struct progress progress;
};

static const char *path_of(struct assembly *assembly, const struct manifest_item *item)
{
    return arena_format(assembly->arena, "%s/%s", assembly->folder, item->path);
}

static void add_source(struct assembly *assembly, const char *folder,
                       const struct manifest_item *item)
{
    const uint64_t key = digest_key(&item->content.digest);
    struct local_copy *copy = arena_alloc(assembly->arena, 1, sizeof *copy);
    copy->path = arena_format(assembly->arena, "%s/%s", folder, item->path);
    copy->next = table_pointer(&assembly->sources, key);
    table_set_pointer(&assembly->sources, key, copy);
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

/* Puts a file in place from `source`, or empty if that is NULL, provided that it has the item's
 * content. Files are cloned or copied and not hard-linked, so that a game which writes to its own
 * files damages only one version. */
static struct problem place_copy(struct assembly *assembly, const struct manifest_item *item,
                                 const char *source, bool *placed)
{
    const char *temporary =
        arena_format(assembly->arena, "%s/copy", assembly->request.partial_folder);
    struct content content;
    TRY(file_remove(temporary));
    if (source) {
        /* A source that cannot be read is fetched instead, and a full disk fails then too. */
        if (file_copy(source, temporary).code)
            return file_remove(temporary);
    } else {
        int file;
        TRY(file_create(temporary, 0666, &file));
        file_close(file);
    }
    TRY(content_of_file(temporary, &content));
    *placed = content_equal(&content, &item->content);
    if (!*placed)
        return file_remove(temporary);
    progress_add(&assembly->progress, content.size);
    TRY(file_set_executable(temporary, item->executable));
    return file_rename(temporary, path_of(assembly, item));
}

/* Copies the item from a local file with its content, if there is one. */
static struct problem copy_from_source(struct assembly *assembly, const struct manifest_item *item,
                                       bool *placed)
{
    *placed = false;
    if (!item->content.size)
        return place_copy(assembly, item, NULL, placed);
    for (const struct local_copy *copy =
             table_pointer(&assembly->sources, digest_key(&item->content.digest));
         copy && !*placed; copy = copy->next) {
        const struct file_status status = file_status(copy->path);
        if (status.kind == PATH_FILE && status.size == item->content.size)
            TRY(place_copy(assembly, item, copy->path, placed));
    }
    return NO_PROBLEM;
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
        *ARENA_PUSH(assembly->arena, assembly->request.files) = item;
        table_set_number(queued, key, 1);
        add_source(assembly, assembly->folder, item); /* for its duplicates, once it has come */
    }
    return NO_PROBLEM;
}

static const char *ask_for_files_url(struct install *install, struct http_client *server,
                                     const struct manifest *manifest)
{
    const struct version_check check = {manifest->id, install->track};
    struct version_check_answer answer;
    return version_check_send(server, &check, &install->arena, &answer).code ? ""
                                                                             : answer.files_url;
}

static struct problem fetch_from_mirror(struct fetch_request *request, const char *files_url)
{
    struct http_client *mirror;
    TRY(http_client_open(&(struct http_client_options){files_url, NULL, MIRROR_RETRIES}, &mirror));
    const struct problem problem = fetch_files(request, mirror);
    http_client_close(mirror);
    return problem;
}

static struct problem fetch_queued(struct assembly *assembly, const struct download_hosts *hosts)
{
    struct fetch_request *request = &assembly->request;
    if (!request->files.count)
        return NO_PROBLEM;
    local_files_list(assembly->install, request);
    const char *files_url =
        hosts->files_url ? hosts->files_url
                         : ask_for_files_url(assembly->install, hosts->server, request->manifest);
    if (files_url[0]) {
        const struct problem problem = fetch_from_mirror(request, files_url);
        if (!problem.code)
            return problem;
        options_report(problem_of(PROBLEM_UNAVAILABLE,
                                  "going on with the server instead of %.150s: %.400s", files_url,
                                  problem.detail));
    }
    return fetch_files(request, hosts->server);
}

static struct problem place_missing(struct assembly *assembly, const struct download_hosts *hosts)
{
    struct table queued = {0};
    struct problem problem = NO_PROBLEM;
    for (size_t i = 0; i < assembly->missing.count && !problem.code; i++)
        problem = copy_or_queue(assembly, &queued, assembly->missing.items[i]);
    table_free(&queued);
    TRY(problem);
    TRY(fetch_queued(assembly, hosts));
    for (size_t i = 0; i < assembly->duplicates.count; i++) {
        const struct manifest_item *item = assembly->duplicates.items[i];
        bool placed;
        TRY(copy_from_source(assembly, item, &placed));
        if (!placed)
            return problem_of(PROBLEM_UNAVAILABLE, "cannot write %.500s", path_of(assembly, item));
    }
    return NO_PROBLEM;
}

/* `fitted` is the request's manifest, with copies in place of links where the drive needs that. */
static struct problem assemble_all(struct assembly *assembly, const struct download_hosts *hosts,
                                   const struct manifest *fitted, bool shows_progress)
{
    TRY(file_make_folder(assembly->request.partial_folder, 0777));
    TRY(file_make_folder(assembly->folder, 0777));
    find_sources(assembly);
    for (size_t i = 0; i < fitted->items.count; i++)
        TRY(check_item(assembly, &fitted->items.items[i]));
    int64_t size = 0;
    for (size_t i = 0; i < assembly->missing.count; i++)
        size += assembly->missing.items[i]->content.size;
    if (shows_progress)
        assembly->progress = display_progress(assembly->install->display, "Installing", size);
    TRY(place_missing(assembly, hosts));
    TRY(file_sync_tree(assembly->folder));
    return file_remove(assembly->request.partial_folder);
}

struct problem assemble_folder(struct install *install, const struct download_hosts *hosts,
                               const struct manifest *manifest, const char *folder,
                               bool shows_progress, struct assembly_result *result)
{
    *result = (struct assembly_result){0};
    struct manifest fitted = *manifest;
    TRY(links_fit_to_drive(install, &fitted));
    struct assembly assembly = {install, &install->arena, folder, result};
    assembly.request =
        (struct fetch_request){manifest, folder, install_path(install, ".launcher/downloads"),
                               .progress = &assembly.progress};
    const struct problem problem = assemble_all(&assembly, hosts, &fitted, shows_progress);
    result->downloaded = assembly.request.downloaded;
    progress_end(&assembly.progress);
    table_free(&assembly.sources);
    return problem;
}
