#include "server/releases/blob_store.h"

#include "base/os/file.h"
#include "base/table.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct path {
    char text[PATH_MAX];
};

static struct path path_of(const char *folder, const struct digest *digest)
{
    struct path path;
    char name[DIGEST_TEXT_SIZE];
    snprintf(path.text, sizeof path.text, "%s/%s", folder, digest_format(digest, name));
    return path;
}

struct problem blob_store_open(struct arena *arena, const char *data_folder,
                               struct blob_store *blob_store)
{
    const char *top = arena_format(arena, "%s/releases", data_folder);
    *blob_store = (struct blob_store){
        arena_format(arena, "%s/files", top), arena_format(arena, "%s/incoming", top),
        arena_format(arena, "%s/drafts", top), arena_format(arena, "%s/blocks", top)};
    /* Neither was synced, so a power cut may have torn what is in them. */
    TRY(file_remove(blob_store->incoming));
    TRY(file_remove(blob_store->drafts));
    TRY(file_make_folder(blob_store->incoming, 0700));
    TRY(file_make_folder(blob_store->drafts, 0700));
    return file_make_folder(blob_store->files, 0700);
}

static const char *folder_of(const struct blob_store *blob_store, enum blob_kind kind)
{
    return kind == BLOB_FILE ? blob_store->files : blob_store->blocks;
}

static struct path new_draft(const struct blob_store *blob_store)
{
    struct digest name;
    randombytes_buf(name.bytes, sizeof name.bytes);
    return path_of(blob_store->drafts, &name);
}

bool blob_store_must_fetch(const struct blob_store *blob_store, enum blob_kind kind,
                           const struct digest *digest)
{
    return blob_store->shared && !file_exists(path_of(folder_of(blob_store, kind), digest).text);
}

/* Moves a cached upload to files/, if it is there. */
static void promote(const struct blob_store *blob_store, const struct digest *digest)
{
    const struct path from = path_of(blob_store->incoming, digest);
    if (!file_sync(from.text).code)
        file_rename(from.text, path_of(blob_store->files, digest).text);
}

/* Makes sure that the cache has a file of the shared database. One that no release lists yet is
 * fetched only with `if_uploaded`. */
static struct problem fetch(const struct blob_store *blob_store, enum blob_kind kind,
                            const struct digest *digest, bool if_uploaded)
{
    if (!blob_store_must_fetch(blob_store, kind, digest) ||
        (if_uploaded && file_exists(path_of(blob_store->incoming, digest).text)))
        return NO_PROBLEM;
    struct stored_file file;
    TRY(shared_files_find(blob_store->shared, kind, digest, &file));
    if (!file.is_kept && !if_uploaded)
        return NO_PROBLEM;
    if (file.is_kept && kind == BLOB_FILE)
        promote(blob_store, digest);
    const char *folder = file.is_kept ? folder_of(blob_store, kind) : blob_store->incoming;
    TRY(file_make_folder(folder, 0700));
    return shared_files_fetch(blob_store->shared, kind, digest, new_draft(blob_store).text,
                              path_of(folder, digest).text);
}

static struct problem read_open_range(int file, const char *name, const struct patch_copy *range,
                                      struct problem (*consume)(void *context, struct span piece),
                                      void *context)
{
    char bytes[64 * 1024];
    size_t length;
    for (int64_t done = 0; done < range->size; done += (int64_t)length) {
        TRY(file_read_at(file, name, range->offset + done, bytes,
                         (size_t)MIN(range->size - done, (int64_t)sizeof bytes), &length));
        if (!length)
            return problem_of(PROBLEM_MALFORMED, "the release file %s ends before the range does",
                              name);
        TRY(consume(context, (struct span){bytes, length}));
    }
    return NO_PROBLEM;
}

struct problem blob_store_read_range(const struct blob_store *blob_store,
                                     const struct patch_copy *range,
                                     struct problem (*consume)(void *context, struct span piece),
                                     void *context)
{
    int file;
    TRY(blob_store_open_uploaded(blob_store, &range->source, &file, &(int64_t){0}));
    char name[DIGEST_TEXT_SIZE];
    const struct problem problem =
        read_open_range(file, digest_format(&range->source, name), range, consume, context);
    file_close(file);
    return problem;
}

static struct problem add_new_bytes(void *upload, struct span bytes)
{
    return upload_add(upload, bytes);
}

static struct problem add_copied_bytes(void *upload, const struct patch_copy *copy)
{
    return blob_store_read_range(((const struct upload *)upload)->blob_store, copy, add_new_bytes,
                                 upload);
}

struct problem upload_begin(const struct blob_store *blob_store, struct arena *arena,
                            struct upload *upload)
{
    *upload = (struct upload){blob_store, .patch = {add_copied_bytes, add_new_bytes, upload}};
    const struct path path = new_draft(blob_store);
    TRY(hashed_file_open(&upload->draft, arena_text(arena, path.text)));
    upload->open = true;
    return NO_PROBLEM;
}

struct problem upload_add(struct upload *upload, struct span piece)
{
    return hashed_file_write(&upload->draft, piece);
}

struct problem upload_add_patch(struct upload *upload, struct span piece)
{
    return patch_reader_add(&upload->patch, piece);
}

struct problem upload_finish(struct upload *upload, const struct digest *digest)
{
    TRY(patch_reader_end(&upload->patch));
    patch_reader_free(&upload->patch);
    const struct content content = hashed_file_close(&upload->draft);
    upload->open = false;
    const struct path path = path_of(upload->blob_store->incoming, digest);
    char text[DIGEST_TEXT_SIZE];
    struct problem problem = NO_PROBLEM;
    if (!digest_equal(&content.digest, digest))
        problem = problem_in("sha256", PROBLEM_INVALID_FIELD, "the upload has another hash: %s",
                             digest_format(&content.digest, text));
    else if (upload->blob_store->shared)
        problem =
            shared_files_add(upload->blob_store->shared, BLOB_FILE, digest, upload->draft.path);
    /* A copy that is already in incoming/ may have been synced, so it is not replaced. */
    if (!problem.code && access(path.text, F_OK) != 0 && rename(upload->draft.path, path.text) != 0)
        problem = file_problem("write", path.text);
    unlink(upload->draft.path);
    return problem;
}

void upload_abandon(struct upload *upload)
{
    if (!upload->open)
        return;
    patch_reader_free(&upload->patch);
    hashed_file_close(&upload->draft);
    unlink(upload->draft.path);
    upload->open = false;
}

struct problem blob_store_read_manifest(const struct blob_store *blob_store, struct arena *arena,
                                        const struct digest *digest, struct manifest *manifest)
{
    struct span bytes;
    struct path path = path_of(blob_store->incoming, digest);
    struct problem problem = fetch(blob_store, BLOB_FILE, digest, true);
    if (!problem.code)
        problem = file_read(arena, path.text, MANIFEST_MAX_BYTES, &bytes);
    if (problem.code == PROBLEM_NOT_FOUND) {
        path = path_of(blob_store->files, digest);
        problem = file_read(arena, path.text, MANIFEST_MAX_BYTES, &bytes);
    }
    if (problem.code == PROBLEM_NOT_FOUND)
        return problem_of(PROBLEM_NOT_FOUND, "the manifest %s has not been uploaded",
                          digest_text(arena, digest));
    TRY(problem);
    TRY(manifest_parse(arena, bytes, manifest));
    return manifest_check_portable(manifest);
}

static bool is_in(const char *folder, const struct content *content)
{
    const struct path path = path_of(folder, &content->digest);
    struct stat status;
    return stat(path.text, &status) == 0 && status.st_size == content->size;
}

static bool holds(const struct blob_store *blob_store, const struct content *content)
{
    if (!blob_store->shared)
        return is_in(blob_store->incoming, content) || is_in(blob_store->files, content);
    struct stored_file file;
    return !shared_files_find(blob_store->shared, BLOB_FILE, &content->digest, &file).code &&
           file.size == content->size;
}

bool blob_store_has_block(const struct blob_store *blob_store, const struct digest *name)
{
    if (!blob_store->shared)
        return file_exists(path_of(blob_store->blocks, name).text);
    return !shared_files_find(blob_store->shared, BLOB_BLOCK, name, &(struct stored_file){0}).code;
}

typedef ARRAY_OF(struct content) content_list;

static void add_once(struct arena *arena, content_list *list, struct table *places,
                     const struct content *content)
{
    const uint64_t key = digest_key(&content->digest);
    const size_t place = (size_t)table_number(places, key); /* counted from 1 */
    if (place && content_equal(&list->items[place - 1], content))
        return;
    *ARENA_PUSH(arena, *list) = *content;
    table_set_number(places, key, list->count);
}

/* Lists the manifest's files, launcher and starters, without duplicates. */
static content_list list_contents(struct arena *arena, const struct manifest *manifest)
{
    content_list list = {0};
    struct table places = {0};
    for (size_t i = 0; i < manifest->items.count; i++)
        if (manifest->items.items[i].kind == ITEM_FILE)
            add_once(arena, &list, &places, &manifest->items.items[i].content);
    const struct content *extras[MANIFEST_MAX_EXTRAS];
    for (size_t i = manifest_extras(manifest, extras); i--;)
        add_once(arena, &list, &places, extras[i]);
    table_free(&places);
    return list;
}

struct digests blob_store_missing(const struct blob_store *blob_store, struct arena *arena,
                                  const struct manifest *manifest)
{
    struct digests missing = {0};
    const content_list contents = list_contents(arena, manifest);
    for (size_t i = 0; i < contents.count; i++)
        if (!holds(blob_store, &contents.items[i]))
            *ARENA_PUSH(arena, missing) = contents.items[i].digest;
    return missing;
}

static struct problem keep_one(const struct blob_store *blob_store, const struct digest *digest)
{
    const struct path from = path_of(blob_store->incoming, digest);
    const struct path to = path_of(blob_store->files, digest);
    if (rename(from.text, to.text) == 0 || (errno == ENOENT && access(to.text, F_OK) == 0))
        return NO_PROBLEM;
    return file_problem("write", to.text);
}

static struct problem keep_on_disk(const struct blob_store *blob_store, const struct digests *all)
{
    TRY(file_sync_tree(blob_store->incoming));
    for (size_t i = 0; i < all->count; i++)
        TRY(keep_one(blob_store, &all->items[i]));
    return file_sync(blob_store->files);
}

static struct problem keep_shared(const struct blob_store *blob_store, const struct digests *all)
{
    struct db *db = shared_files_begin(blob_store->shared);
    for (size_t i = 0; i < all->count; i++)
        if (!db_files_keep(db, shared_files_path(BLOB_FILE, &all->items[i]).text))
            db_fail(db, problem_of(PROBLEM_UNAVAILABLE, "an upload has expired: publish again"));
    db_files_drop_abandoned(db);
    return shared_files_commit(blob_store->shared, db);
}

struct problem blob_store_keep(const struct blob_store *blob_store, const struct digest *digest,
                               const struct manifest *manifest)
{
    struct arena arena = {0};
    struct digests all = {0};
    const content_list contents = list_contents(&arena, manifest);
    for (size_t i = 0; i < contents.count; i++)
        *ARENA_PUSH(&arena, all) = contents.items[i].digest;
    *ARENA_PUSH(&arena, all) = *digest;
    const struct problem problem =
        blob_store->shared ? keep_shared(blob_store, &all) : keep_on_disk(blob_store, &all);
    arena_free(&arena);
    return problem;
}

static struct problem open_in(const char *folder, const struct digest *digest, int *file,
                              int64_t *size)
{
    const struct path path = path_of(folder, digest);
    *file = open(path.text, O_RDONLY | O_CLOEXEC);
    char name[DIGEST_TEXT_SIZE];
    if (*file < 0)
        return file_problem("read the release file", digest_format(digest, name));
    *size = lseek(*file, 0, SEEK_END);
    return NO_PROBLEM;
}

struct problem blob_store_open_file(const struct blob_store *blob_store, enum blob_kind kind,
                                    const struct digest *digest, int *file, int64_t *size)
{
    TRY(fetch(blob_store, kind, digest, false));
    return open_in(folder_of(blob_store, kind), digest, file, size);
}

/* A file only ever moves from incoming/ to files/, so this order cannot miss it. */
struct problem blob_store_open_uploaded(const struct blob_store *blob_store,
                                        const struct digest *digest, int *file, int64_t *size)
{
    TRY(fetch(blob_store, BLOB_FILE, digest, true));
    return open_in(blob_store->incoming, digest, file, size).code
               ? open_in(blob_store->files, digest, file, size)
               : NO_PROBLEM;
}

/* The folder is listed before the database, which has each file before the cache does. */
static void sweep_folder(const struct blob_store *blob_store, enum blob_kind kind,
                         const char *folder, struct arena *arena)
{
    struct file_names names;
    if (file_list(arena, folder, &names).code || !names.count)
        return;
    const struct shared_path prefix = shared_files_path(kind, NULL);
    struct db *db = shared_files_begin(blob_store->shared);
    const struct stored_files kept = db_files_kept(db, arena, prefix.text);
    if (shared_files_commit(blob_store->shared, db).code)
        return;
    /* Both lists are sorted. */
    for (size_t i = 0, next = 0; i < names.count; i++) {
        int order = 1;
        while (next < kept.count &&
               (order = strcmp(kept.items[next].path + strlen(prefix.text), names.items[i])) < 0)
            next++;
        struct digest digest;
        if (!digest_parse(span_of(names.items[i]), &digest))
            continue;
        if (folder == blob_store->incoming && !order)
            promote(blob_store, &digest);
        else if (folder != blob_store->incoming && order)
            unlink(path_of(folder, &digest).text);
    }
}

void blob_store_sweep_cache(const struct blob_store *blob_store)
{
    struct arena arena = {0};
    sweep_folder(blob_store, BLOB_FILE, blob_store->incoming, &arena);
    sweep_folder(blob_store, BLOB_FILE, blob_store->files, &arena);
    sweep_folder(blob_store, BLOB_BLOCK, blob_store->blocks, &arena);
    arena_free(&arena);
}
