/* Frees the files of old releases. A pruned release keeps its row and its manifest, because the
 * signed targets list it for good.
 *
 * The rows are marked first and the files are deleted afterwards, so an interruption leaves only
 * files that the next run deletes. */
#include "base/os/file.h"
#include "base/table.h"
#include "server/releases/state.h"

struct pruning {
    const struct blob_store *blob_store;
    const struct repository *repository;
    struct arena *arena;
    struct prune_result *result;
    const struct prune_request *request;
    struct table used; /* the keys of the hashes that must stay */
    ARRAY_OF(const char *) unused_paths;
};

static bool is_among_last(const struct repository *repository, const struct release *release,
                          const struct label *track, int64_t keep)
{
    int64_t newer = 0;
    for (const struct release *other = repository->releases.items; other < release; other++)
        newer += label_equal(&other->id.platform, &release->id.platform) && !other->withdrawn &&
                 release_offer(other, track);
    return newer < keep;
}

static bool is_fallback(const struct repository *repository, const struct release *release)
{
    for (size_t i = 0; i < repository->releases.count; i++) {
        const struct release *other = &repository->releases.items[i];
        if (other->fallback.text[0] &&
            release_id_equal(&(struct release_id){other->fallback, other->id.platform},
                             &release->id))
            return !release->recalled;
    }
    return false;
}

/* The newest release at 100% stays too. Otherwise, while the last N are all staged, most new
 * players would have nothing to install. */
static bool is_kept(const struct repository *repository, const struct release *release,
                    int64_t keep)
{
    for (size_t i = 0; i < release->offers.count && !release->withdrawn; i++) {
        const struct label *track = &release->offers.items[i].track;
        if (is_among_last(repository, release, track, keep) ||
            repository_latest(repository, &release->id.platform, track) == release)
            return true;
    }
    return !release->pruned && is_fallback(repository, release);
}

static bool has_starter(const struct pruning *pruning, const struct release *release,
                        const struct label *track)
{
    struct arena scratch = {0};
    struct manifest manifest = {0};
    bool found = false;
    if (!release->withdrawn && release_offer(release, track) &&
        !blob_store_read_manifest(pruning->blob_store, &scratch, &release->manifest.digest,
                                  &manifest)
             .code)
        for (size_t i = 0; i < manifest.starters.count; i++)
            found |= label_equal(&manifest.starters.items[i].track, track);
    arena_free(&scratch);
    return found;
}

/* Where a track's latest release was promoted and has no starter for it, /downloads offers that of
 * the newest release that has one. */
static bool supplies_starter(const struct pruning *pruning, const struct release *release)
{
    for (size_t i = 0; i < release->offers.count; i++) {
        const struct label *track = &release->offers.items[i].track;
        const struct release *newer =
            repository_latest(pruning->repository, &release->id.platform, track);
        if (!newer || !has_starter(pruning, release, track))
            continue;
        while (newer < release && !(label_equal(&newer->id.platform, &release->id.platform) &&
                                    has_starter(pruning, newer, track)))
            newer++;
        if (newer == release)
            return true;
    }
    return false;
}

static void mark_used(struct pruning *pruning, const struct digest *digest)
{
    table_set_number(&pruning->used, digest_key(digest), 1);
}

static struct problem mark_release_used(struct pruning *pruning, const struct release *release)
{
    struct arena scratch = {0};
    struct manifest manifest = {0};
    const struct problem problem = blob_store_read_manifest(pruning->blob_store, &scratch,
                                                            &release->manifest.digest, &manifest);
    for (size_t i = 0; i < manifest.items.count; i++)
        mark_used(pruning, &manifest.items.items[i].content.digest);
    for (size_t i = 0; i < manifest.blocks.count; i++)
        mark_used(pruning, &manifest.blocks.items[i].index.digest);
    const struct content *extras[MANIFEST_MAX_EXTRAS];
    for (size_t i = problem.code ? 0 : manifest_extras(&manifest, extras); i--;)
        mark_used(pruning, &extras[i]->digest);
    arena_free(&scratch);
    if (!problem.code)
        return problem;
    return problem_of(
        PROBLEM_UNAVAILABLE,
        "nothing was pruned, because the manifest of %s for %s cannot be read: %.300s",
        RELEASE_ID_ARGUMENTS(release->id), problem.detail);
}

static void note_if_unused(struct pruning *pruning, const char *path, int64_t size)
{
    struct digest digest;
    if (!digest_parse(span_of(strrchr(path, '/') + 1), &digest) ||
        table_number(&pruning->used, digest_key(&digest)))
        return;
    *ARENA_PUSH(pruning->arena, pruning->unused_paths) = path;
    pruning->result->files++;
    pruning->result->bytes += size;
}

static struct problem list_unused(struct pruning *pruning, const char *folder)
{
    struct file_names names;
    const struct problem problem = file_list(pruning->arena, folder, &names);
    if (problem.code)
        return problem.code == PROBLEM_NOT_FOUND ? NO_PROBLEM : problem;
    for (size_t i = 0; i < names.count; i++) {
        const char *path = arena_format(pruning->arena, "%s/%s", folder, names.items[i]);
        note_if_unused(pruning, path, file_status(path).size);
    }
    return NO_PROBLEM;
}

static struct problem list_unused_shared(struct pruning *pruning)
{
    struct db *db = shared_files_begin(pruning->blob_store->shared);
    const struct stored_files files = db_files_kept(db, pruning->arena, "releases/");
    for (size_t i = 0; i < files.count; i++)
        note_if_unused(pruning, files.items[i].path, files.items[i].size);
    return shared_files_commit(pruning->blob_store->shared, db);
}

static struct problem plan(struct pruning *pruning, int64_t keep)
{
    const struct release_list *all = &pruning->repository->releases;
    for (size_t i = 0; i < all->count; i++) {
        const struct release *release = &all->items[i];
        mark_used(pruning, &release->manifest.digest);
        if (is_kept(pruning->repository, release, keep) || supplies_starter(pruning, release))
            TRY(mark_release_used(pruning, release));
        else if (!release->pruned)
            *ARENA_PUSH(pruning->arena, pruning->result->releases) = release->id;
    }
    if (pruning->blob_store->shared)
        return list_unused_shared(pruning);
    TRY(list_unused(pruning, pruning->blob_store->files));
    return list_unused(pruning, pruning->blob_store->blocks);
}

static struct problem write_pruned(void *context, const struct repository *before, struct db *db,
                                   struct instant now)
{
    (void)now;
    const struct prune_result *result = context;
    for (size_t i = 0; i < result->releases.count; i++)
        db_releases_mark_pruned(db, repository_find(before, &result->releases.items[i])->row);
    return NO_PROBLEM;
}

static struct problem write_nothing(void *context, const struct repository *before, struct db *db,
                                    struct instant now)
{
    (void)context;
    (void)before;
    (void)db;
    (void)now;
    return NO_PROBLEM;
}

/* A backup reads one state of the database, so it needs no lock. The second change has the other
 * servers sweep their caches. */
static struct problem delete_shared(struct releases *releases, const struct pruning *pruning)
{
    TRY(releases_change(releases, write_pruned, pruning->result));
    struct db *db = shared_files_begin(releases->blob_store.shared);
    for (size_t i = 0; i < pruning->unused_paths.count; i++)
        db_files_delete(db, pruning->unused_paths.items[i]);
    TRY(shared_files_commit(releases->blob_store.shared, db));
    blob_store_sweep_cache(&releases->blob_store);
    return releases_change(releases, write_nothing, NULL);
}

static struct problem delete_on_disk(struct releases *releases, const struct pruning *pruning)
{
    int lock;
    struct problem problem =
        file_lock(releases->blob_store.files, FILE_LOCK_EXCLUSIVE | FILE_LOCK_NO_WAIT, &lock);
    if (problem.code == PROBLEM_ALREADY_EXISTS)
        return problem_of(problem.code, "a backup or a check is reading the releases' files: "
                                        "prune when it has finished");
    TRY(problem);
    problem = releases_change(releases, write_pruned, pruning->result);
    for (size_t i = 0; i < pruning->unused_paths.count && !problem.code; i++)
        problem = file_remove(pruning->unused_paths.items[i]);
    file_close(lock);
    return problem;
}

static struct problem prune(struct releases *releases, void *context)
{
    struct pruning *pruning = context;
    pruning->repository = releases_hold(releases);
    TRY(plan(pruning, pruning->request->keep));
    if (pruning->request->preview)
        return NO_PROBLEM;
    TRY(releases->blob_store.shared ? delete_shared(releases, pruning)
                                    : delete_on_disk(releases, pruning));
    log_write(releases->services->log, LOG_INFO, "pruned %zu releases, and deleted %zu files",
              pruning->result->releases.count, pruning->unused_paths.count);
    return NO_PROBLEM;
}

struct problem releases_prune(struct releases *releases, const struct prune_request *request,
                              struct arena *arena, struct prune_result *result)
{
    *result = (struct prune_result){0};
    struct pruning pruning = {&releases->blob_store, NULL, arena, result, request};
    const struct problem problem = releases_exclusively(releases, prune, &pruning);
    snapshot_release(pruning.repository);
    table_free(&pruning.used);
    return problem;
}
