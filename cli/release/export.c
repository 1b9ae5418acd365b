/* `muster release export`: copies the releases' files and blocks into a folder, under the paths
 * that they have on the server, for a CDN or a bucket to serve. */
#include "base/os/file.h"
#include "base/table.h"
#include "cli/release/listing.h"
#include "cli/release/subcommands.h"
#include "formats/tuf/manifest.h"

#include <inttypes.h>
#include <stdio.h>

/* A whole file or, if `block` has a size, a block's file. */
struct export_entry {
    struct content content;
    struct block block;
};

struct export_slot {
    const struct export_entry *entry;
    const char *path;
    struct hashed_file draft;
};

struct export_run {
    struct publisher *publisher;
    struct arena *arena;
    struct table listed;
    ARRAY_OF(struct export_entry) entries;
    int64_t copied_files;
    int64_t copied_bytes;
    struct progress progress;
    struct export_slot slots[HTTP_CLIENT_PARALLEL];
};

static void add_entry(struct export_run *run, struct export_entry entry)
{
    const uint64_t key = digest_key(&entry.content.digest) + (entry.block.size > 0);
    if (table_number(&run->listed, key))
        return;
    table_set_number(&run->listed, key, 1);
    *ARENA_PUSH(run->arena, run->entries) = entry;
}

static struct problem add_release(struct export_run *run, struct arena *scratch,
                                  const struct release *release)
{
    const struct transfer transfer = {
        .path = arena_format(scratch, "/updates/files/%s",
                             digest_text(scratch, &release->manifest.digest)),
        .description = "a manifest",
        .max_reply = MANIFEST_MAX_BYTES};
    struct span bytes;
    struct manifest manifest;
    TRY(http_client_call(run->publisher->client, transfer, scratch, &bytes));
    TRY(manifest_parse(scratch, bytes, &manifest));
    for (size_t i = 0; i < manifest.items.count; i++)
        if (manifest.items.items[i].kind == ITEM_FILE)
            add_entry(run, (struct export_entry){manifest.items.items[i].content});
    const struct content *extras[MANIFEST_MAX_EXTRAS];
    for (size_t i = manifest_extras(&manifest, extras); i--;)
        add_entry(run, (struct export_entry){*extras[i]});
    for (size_t i = 0; i < manifest.blocks.count; i++)
        add_entry(run,
                  (struct export_entry){manifest.blocks.items[i].index, manifest.blocks.items[i]});
    return NO_PROBLEM;
}

static int64_t max_size(const struct export_entry *entry)
{
    return entry->content.size +
           (entry->block.size ? BLOCK_LENGTH_BYTES + block_max_frame(entry->block.size) : 0);
}

static bool is_intact(const struct export_entry *entry, const char *path)
{
    struct content content;
    if (!entry->block.size)
        return !content_of_file(path, &content).code && content_equal(&content, &entry->content);
    struct arena scratch = {0};
    struct span bytes;
    const bool intact = !file_read(&scratch, path, (size_t)max_size(entry), &bytes).code &&
                        block_file_is_intact(&entry->block, bytes);
    arena_free(&scratch);
    return intact;
}

static struct problem begin_copy(void *context, size_t number, size_t slot_number,
                                 struct transfer *transfer)
{
    struct export_run *run = context;
    struct export_slot *slot = &run->slots[slot_number];
    const struct export_entry *entry = slot->entry = &run->entries.items[number];
    const char *url_path =
        arena_format(run->arena, "/updates/%s/%s", entry->block.size ? "blocks" : "files",
                     digest_text(run->arena, &entry->content.digest));
    slot->path = arena_format(run->arena, "%s%s", run->publisher->options->folder, url_path);
    progress_add(&run->progress, max_size(entry));
    if (is_intact(entry, slot->path))
        return NO_PROBLEM;
    const char *draft = arena_format(run->arena, "%s.partial", slot->path);
    TRY(file_remove(draft));
    TRY(hashed_file_open(&slot->draft, draft));
    *transfer = (struct transfer){.path = url_path,
                                  .max_reply = max_size(entry),
                                  .on_data = hashed_file_write,
                                  .context = &slot->draft};
    return NO_PROBLEM;
}

static struct problem end_copy(void *context, size_t slot_number, struct problem problem)
{
    struct export_run *run = context;
    struct export_slot *slot = &run->slots[slot_number];
    const struct content content = hashed_file_close(&slot->draft);
    if (!problem.code &&
        !(slot->entry->block.size ? is_intact(slot->entry, slot->draft.path)
                                  : content_equal(&content, &slot->entry->content)))
        problem = problem_of(PROBLEM_UNAVAILABLE,
                             "what the server sent for %s is damaged: run \"muster check\" there",
                             slot->path);
    if (!problem.code)
        problem = file_rename(slot->draft.path, slot->path);
    if (problem.code)
        file_remove(slot->draft.path);
    run->copied_files++;
    run->copied_bytes += content.size;
    return problem;
}

static struct problem copy_all(struct export_run *run)
{
    struct release_listing listing;
    TRY(release_listing_fetch(run->publisher, &listing));
    for (size_t i = 0; i < listing.entries.count; i++) {
        const struct release *release = &listing.entries.items[i].release;
        struct arena scratch = {0};
        const struct problem problem =
            release->pruned ? NO_PROBLEM : add_release(run, &scratch, release);
        arena_free(&scratch);
        TRY(problem);
    }
    const char *folder = run->publisher->options->folder;
    TRY(file_make_folder(arena_format(run->arena, "%s/updates/files", folder), 0777));
    TRY(file_make_folder(arena_format(run->arena, "%s/updates/blocks", folder), 0777));
    int64_t total = 0;
    for (size_t i = 0; i < run->entries.count; i++)
        total += max_size(&run->entries.items[i]);
    run->progress = progress_start("Exporting", total);
    return http_client_run(
        run->publisher->client,
        &(struct http_client_batch){run, run->entries.count, begin_copy, end_copy});
}

static struct problem export_files(struct publisher *publisher)
{
    if (!publisher->options->folder[0])
        return problem_of(PROBLEM_INVALID_FIELD, "DIR must not be empty");
    struct export_run run = {publisher, &publisher->arena};
    const struct problem problem = copy_all(&run);
    progress_end(&run.progress);
    table_free(&run.listed);
    char size[SIZE_TEXT_SIZE];
    if (!problem.code)
        printf("Exported %zu files to %s, of which %" PRId64 " %s new: %s.\n", run.entries.count,
               publisher->options->folder, run.copied_files, run.copied_files == 1 ? "was" : "were",
               size_format(run.copied_bytes, size));
    return problem;
}

static int run_export(const void *options)
{
    return publisher_run(options, export_files);
}

const struct command release_export_command = {
    .name = "export",
    .summary = "Copy the releases' files to a folder, for releases.files_url to serve",
    .options =
        (const struct option_row[]){
            {"DIR", NULL, PUBLISHER_AT(folder), OPTION_REQUIRED,
             "The folder. What it has already is not copied again"},
            {PUBLIC_SERVER_OPTION},
            {0},
        },
    .size = sizeof(struct publisher_options),
    .examples = "  muster release export cdn --server https://game.example\n",
    .run = run_export,
};
