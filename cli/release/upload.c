#include "cli/release/upload.h"

#include "base/os/file.h"
#include "cli/release/patch_file.h"

#include <stdlib.h>

enum {
    MAX_INDEX_BYTES = 1024 * 1024 * 1024,
};

struct upload_slot {
    const char *path;
    const char *patch; /* a temporary file, or NULL */
    size_t source;
    struct buffer index;
};

struct upload_run {
    struct release_upload *upload;
    struct arena *arena;
    ARRAY_OF(const struct manifest_item *) missing;
    struct patch_sources sources;
    struct progress progress;
    struct upload_slot slots[HTTP_CLIENT_PARALLEL];
};

static const char *api_path(struct arena *arena, const char *kind, const struct digest *digest)
{
    return arena_format(arena, "/api/v1/releases/%s/%s", kind, digest_text(arena, digest));
}

static bool read_digest(const json_t *list, size_t i, struct digest *digest)
{
    const char *text = json_string_value(json_array_get(list, i));
    return text && digest_parse(span_of(text), digest);
}

static const char *read_missing(json_t *reply, void *context)
{
    struct release_upload *upload = context;
    struct arena *arena = &upload->publisher->arena;
    const json_t *sources = json_object_get(reply, "sources");
    if (!sources)
        return "is that of a muster older than this one: upgrade the server";
    struct digest digest;
    for (size_t i = 0; read_digest(json_object_get(reply, "missing"), i, &digest); i++)
        *ARENA_PUSH(arena, upload->missing) = digest;
    for (size_t i = 0; read_digest(sources, i, &digest); i++)
        *ARENA_PUSH(arena, upload->sources) = digest;
    return NULL;
}

struct problem release_upload_begin(struct release_upload *upload, struct span manifest_bytes)
{
    struct publisher *publisher = upload->publisher;
    struct arena *arena = &publisher->arena;
    upload->manifest_digest = digest_of(manifest_bytes);
    const struct transfer transfer = {.method = "PUT",
                                      .path = api_path(arena, "files", &upload->manifest_digest),
                                      .description = "the manifest",
                                      .body = manifest_bytes,
                                      .max_reply = HTTP_CLIENT_SMALL_REPLY_BYTES};
    TRY(http_client_call(publisher->client, transfer, arena, NULL));
    return publisher_call(publisher, NULL, api_path(arena, "missing", &upload->manifest_digest),
                          NULL, read_missing, upload);
}

static struct span index_of(const struct upload_run *run, const struct manifest_item *item)
{
    return run->upload->indexes[item - run->upload->manifest->items.items];
}

static size_t add_source(struct upload_run *run, const struct digest *digest)
{
    *ARENA_PUSH(run->arena, run->sources.files) = *digest;
    return run->sources.files.count - 1;
}

/* Lists the missing files. The others are on the server, so they are offered as sources, with the
 * indexes that were made here. */
static void sort_files(struct upload_run *run)
{
    const struct release_upload *upload = run->upload;
    const struct manifest *manifest = upload->manifest;
    struct table items = {0};
    for (size_t i = 0; i < manifest->items.count; i++)
        if (manifest->items.items[i].kind == ITEM_FILE)
            table_set_pointer(&items, digest_key(&manifest->items.items[i].content.digest),
                              &manifest->items.items[i]);
    for (size_t i = 0; i < upload->missing.count; i++) {
        const uint64_t key = digest_key(&upload->missing.items[i]);
        const struct manifest_item *item = table_pointer(&items, key);
        if (item)
            *ARENA_PUSH(run->arena, run->missing) = item;
        table_set_pointer(&items, key, NULL);
    }
    for (size_t i = 0; i < run->missing.count && (items.count || upload->sources.count); i++)
        if (run->missing.items[i]->content.size >= CHUNK_MIN_SEARCHED_FILE)
            chunk_finder_want(&run->sources.finder, index_of(run, run->missing.items[i]));
    TABLE_EACH (slot, &items) {
        const struct manifest_item *item = slot->pointer;
        chunk_finder_offer(&run->sources.finder, add_source(run, &item->content.digest),
                           index_of(run, item));
    }
    table_free(&items);
}

static struct problem add_to_index(void *index, struct span piece)
{
    buffer_add(index, piece.data, piece.length);
    return NO_PROBLEM;
}

static struct problem begin_index(void *context, size_t number, size_t slot,
                                  struct transfer *transfer)
{
    struct upload_run *run = context;
    const struct digest *digest = &run->upload->sources.items[number];
    run->slots[slot].source = add_source(run, digest);
    *transfer = (struct transfer){.path = api_path(run->arena, "chunks", digest),
                                  .description = "the chunk index of an earlier file",
                                  .max_reply = MAX_INDEX_BYTES,
                                  .on_data = add_to_index,
                                  .context = &run->slots[slot].index};
    return NO_PROBLEM;
}

/* A source that the server has lost only makes the upload larger. */
static struct problem end_index(void *context, size_t slot, struct problem problem)
{
    struct upload_run *run = context;
    struct buffer *index = &run->slots[slot].index;
    if (!problem.code)
        chunk_finder_offer(&run->sources.finder, run->slots[slot].source,
                           (struct span){index->data, index->length});
    buffer_free(index);
    return problem.code == PROBLEM_NOT_FOUND ? NO_PROBLEM : problem;
}

static struct problem begin_file(void *context, size_t number, size_t slot_number,
                                 struct transfer *transfer)
{
    struct upload_run *run = context;
    struct upload_slot *slot = &run->slots[slot_number];
    const struct manifest_item *item = run->missing.items[number];
    slot->path =
        arena_format(run->arena, "%s/%s", run->upload->publisher->options->folder, item->path);
    TRY(patch_file_make(run->arena, &run->sources, slot->path, index_of(run, item), &slot->patch));
    const int64_t size = slot->patch ? file_status(slot->patch).size : item->content.size;
    run->upload->sent_bytes += size;
    progress_add(&run->progress, item->content.size - size);
    *transfer = (struct transfer){
        .method = "PUT",
        .path = api_path(run->arena, slot->patch ? "patches" : "files", &item->content.digest),
        .description = item->path,
        .upload_path = slot->patch ? slot->patch : slot->path,
        .max_reply = HTTP_CLIENT_SMALL_REPLY_BYTES,
        .progress = &run->progress};
    return NO_PROBLEM;
}

static struct problem end_file(void *context, size_t slot_number, struct problem problem)
{
    const struct upload_slot *slot = &((const struct upload_run *)context)->slots[slot_number];
    if (slot->patch)
        file_remove(slot->patch);
    if (problem.code != PROBLEM_INVALID_FIELD)
        return problem;
    return problem_of(PROBLEM_UNAVAILABLE, "%s changed while it was being published", slot->path);
}

static struct problem send_files(struct upload_run *run)
{
    struct http_client *client = run->upload->publisher->client;
    sort_files(run);
    if (run->sources.finder.places.count)
        TRY(http_client_run(client, &(struct http_client_batch){run, run->upload->sources.count,
                                                                begin_index, end_index}));
    int64_t size = 0;
    for (size_t i = 0; i < run->missing.count; i++)
        size += run->missing.items[i]->content.size;
    run->upload->file_count = run->missing.count;
    run->progress = progress_start("Uploading", size);
    return http_client_run(
        client, &(struct http_client_batch){run, run->missing.count, begin_file, end_file});
}

static const char *read_remaining(json_t *reply, void *remaining)
{
    *(int64_t *)remaining = document_count(reply, "remaining");
    return NULL;
}

static struct problem make_blocks(const struct release_upload *upload)
{
    struct publisher *publisher = upload->publisher;
    const char *path = api_path(&publisher->arena, "blocks", &upload->manifest_digest);
    int64_t remaining = manifest_size(upload->manifest);
    struct progress progress = progress_start("Compressing", remaining);
    struct problem problem = NO_PROBLEM;
    for (int64_t before = INT64_MAX; !problem.code && remaining > 0 && remaining < before;) {
        before = remaining;
        problem = publisher_call(publisher, "POST", path, NULL, read_remaining, &remaining);
        progress_add(&progress, before - remaining);
    }
    progress_end(&progress);
    return problem;
}

struct problem release_upload_files(struct release_upload *upload)
{
    struct upload_run run = {upload, &upload->publisher->arena};
    const struct problem problem = send_files(&run);
    progress_end(&run.progress);
    chunk_finder_free(&run.sources.finder);
    return problem.code ? problem : make_blocks(upload);
}
