/* What the server does for a publisher between the upload of a manifest and its signing. */
#include "base/table.h"
#include "server/releases/block_store.h"
#include "server/releases/state.h"

enum {
    BLOCK_BYTES_PER_CALL = 128 * 1024 * 1024,
};

/* Returns the release that `id` most probably differs little from: the newest older one of its
 * platform, else a newer one of its platform, else the newest of another platform. */
static const struct release *find_predecessor(const struct repository *repository,
                                              const struct release_id *id)
{
    const struct release *found = NULL;
    for (size_t i = 0; i < repository->releases.count; i++) {
        const struct release *release = &repository->releases.items[i];
        const bool same_platform = label_equal(&release->id.platform, &id->platform);
        if (release->pruned || (found && !same_platform))
            continue;
        found = release;
        if (same_platform && spelled_version_compare(&release->id.version, &id->version) < 0)
            break;
    }
    return found;
}

struct digests releases_patch_sources(struct releases *releases, struct arena *arena,
                                      const struct manifest *manifest)
{
    struct digests sources = {0};
    struct manifest earlier;
    const struct repository *repository = releases_hold(releases);
    const struct release *predecessor = find_predecessor(repository, &manifest->id);
    const bool found =
        predecessor && !blob_store_read_manifest(&releases->blob_store, arena,
                                                 &predecessor->manifest.digest, &earlier)
                            .code;
    snapshot_release(repository);
    struct table skipped = {0};
    for (size_t i = 0; i < manifest->items.count; i++)
        table_set_number(&skipped, digest_key(&manifest->items.items[i].content.digest), 1);
    for (size_t i = 0; found && i < earlier.items.count; i++) {
        const struct content *content = &earlier.items.items[i].content;
        const uint64_t key = digest_key(&content->digest);
        if (content->size >= CHUNK_MIN_SEARCHED_FILE && !table_number(&skipped, key))
            *ARENA_PUSH(arena, sources) = content->digest;
        table_set_number(&skipped, key, 1);
    }
    table_free(&skipped);
    return sources;
}

struct block_work {
    const struct manifest *manifest;
    int64_t remaining;
};

static struct problem make_some_blocks(struct releases *releases, void *context)
{
    struct block_work *work = context;
    return block_store_make(&releases->blob_store, work->manifest, BLOCK_BYTES_PER_CALL,
                            &work->remaining);
}

struct problem releases_make_blocks(struct releases *releases, const struct manifest *manifest,
                                    int64_t *remaining)
{
    struct block_work work = {manifest};
    const struct problem problem = releases_exclusively(releases, make_some_blocks, &work);
    *remaining = work.remaining;
    return problem;
}
