/* Accepts a publisher's metadata. Everything is verified first, and then written in one job. */
#include "server/releases/block_store.h"
#include "server/releases/state.h"

#include <inttypes.h>

#define OUR_CLOCK "the server's"

struct acceptance {
    struct arena arena;
    const struct signed_metadata *received;
    const struct blob_store *blob_store;
    const struct repository *repository;
    struct tuf_metadata root; /* the latest so far */
    ARRAY_OF(struct tuf_metadata) new_roots;
    bool new_targets_key;
    struct tuf_metadata old_targets;
    struct tuf_metadata targets;
    struct release_list new_releases;
};

static struct problem test_root(struct acceptance *acceptance, const char *text)
{
    struct tuf_metadata root;
    TRY(tuf_parse(&acceptance->arena, TUF_ROOT, span_of(text), &root));
    const struct signed_file *file =
        repository_signed_file(acceptance->repository, TUF_ROOT, root.version);
    if (file) {
        struct tuf_metadata stored;
        TRY(tuf_parse(&acceptance->arena, TUF_ROOT, file->bytes, &stored));
        if (tuf_same(&stored, &root))
            return NO_PROBLEM;
        return problem_of(PROBLEM_ALREADY_EXISTS,
                          "the server has another root %" PRId64 ": these are not its keys",
                          root.version);
    }
    if ((!acceptance->root.version && root.version != 1) || root.version > TUF_MAX_ROOTS)
        return problem_in("roots", PROBLEM_INVALID_FIELD, "roots are numbered from 1 to %d",
                          TUF_MAX_ROOTS);
    TRY(tuf_check_succession(&acceptance->root, &root));
    acceptance->new_targets_key |=
        !tuf_same_keys(&acceptance->root.role_keys[TUF_TARGETS], &root.role_keys[TUF_TARGETS]);
    *ARENA_PUSH(&acceptance->arena, acceptance->new_roots) = root;
    acceptance->root = root;
    return NO_PROBLEM;
}

static struct problem test_roots(struct acceptance *acceptance, int64_t wall)
{
    TRY(repository_metadata(acceptance->repository, &acceptance->arena, TUF_ROOT,
                            &acceptance->root));
    for (size_t i = 0; i < acceptance->received->roots.count; i++)
        TRY(test_root(acceptance, acceptance->received->roots.items[i]));
    if (!acceptance->root.version)
        return problem_of(PROBLEM_NOT_FOUND, "the server has no root: run \"muster keys init\"");
    for (enum tuf_role role = TUF_SNAPSHOT; role <= TUF_TIMESTAMP; role++)
        if (!repository_signer(acceptance->repository, &acceptance->root, role))
            return problem_in("roots", PROBLEM_INVALID_FIELD,
                              "the server does not have the %s key of root %" PRId64,
                              tuf_roles[role].name, acceptance->root.version);
    return tuf_check_fresh(&acceptance->root, wall, OUR_CLOCK);
}

/* A fallback that a recall newly names must be one that installs can fetch. */
static struct problem test_fallback(const struct acceptance *acceptance,
                                    const struct tuf_target *target)
{
    const struct release *release = repository_find(acceptance->repository, &target->id);
    if (!target->fallback.text[0] || acceptance->received->restoring ||
        (release && strcmp(release->fallback.text, target->fallback.text) == 0) ||
        (!release && tuf_find_target(&acceptance->old_targets, &target->id)))
        return NO_PROBLEM;
    const struct release_id id = {target->fallback, target->id.platform};
    const struct release *fallback = repository_find(acceptance->repository, &id);
    if (fallback && !fallback->pruned)
        return NO_PROBLEM;
    return problem_of(PROBLEM_NOT_FOUND, "%s for %s cannot be a fallback, because %s",
                      RELEASE_ID_ARGUMENTS(id),
                      fallback ? "it was pruned" : "the server has no such release");
}

static struct problem test_targets(struct acceptance *acceptance, int64_t wall)
{
    struct tuf_metadata *targets = &acceptance->targets;
    struct tuf_metadata *old = &acceptance->old_targets;
    TRY(repository_metadata(acceptance->repository, &acceptance->arena, TUF_TARGETS, old));
    TRY(tuf_parse(&acceptance->arena, TUF_TARGETS, span_of(acceptance->received->targets),
                  targets));
    TRY(tuf_check_signatures(&acceptance->root, targets));
    TRY(tuf_check_fresh(targets, wall, OUR_CLOCK));
    if (targets->version <= old->version &&
        (!tuf_same(old, targets) || acceptance->new_targets_key))
        return problem_of(PROBLEM_ALREADY_EXISTS,
                          "the server already has targets %" PRId64
                          ": another publish came first, so run this one again",
                          old->version);
    for (size_t i = 0; i < targets->targets.count; i++) {
        const struct tuf_target *target = &targets->targets.items[i];
        if (tuf_find_target(targets, &target->id) != target)
            return problem_of(PROBLEM_ALREADY_EXISTS, "the targets list %s for %s twice",
                              RELEASE_ID_ARGUMENTS(target->id));
        TRY(test_fallback(acceptance, target));
    }
    TRY(tuf_check_recalls_kept(old, targets));
    /* A new targets key may drop releases, because a stolen key may have signed them. */
    return acceptance->new_targets_key ? NO_PROBLEM : tuf_check_kept(old, targets);
}

static struct problem store_release_files(struct acceptance *acceptance, struct arena *scratch,
                                          const struct tuf_target *target)
{
    struct manifest manifest;
    TRY(blob_store_read_manifest(acceptance->blob_store, scratch, &target->manifest.digest,
                                 &manifest));
    TRY(manifest_check_id(&manifest, &target->id));
    const struct digests missing = blob_store_missing(acceptance->blob_store, scratch, &manifest);
    if (missing.count)
        return problem_of(PROBLEM_NOT_FOUND, "%s for %s lacks %zu of its files, such as %s",
                          RELEASE_ID_ARGUMENTS(target->id), missing.count,
                          digest_text(scratch, &missing.items[0]));
    TRY(block_store_make(acceptance->blob_store, &manifest, INT64_MAX, &(int64_t){0}));
    TRY(blob_store_keep(acceptance->blob_store, &target->manifest.digest, &manifest));
    TRY(block_store_compress_manifest(acceptance->blob_store, &target->manifest));
    const struct release release = {.id = target->id,
                                    .manifest = target->manifest,
                                    .size = manifest_size(&manifest),
                                    .files = manifest_file_count(&manifest),
                                    .notes = arena_text(&acceptance->arena, manifest.notes),
                                    .critical = manifest.critical};
    *ARENA_PUSH(&acceptance->arena, acceptance->new_releases) = release;
    return NO_PROBLEM;
}

static bool matches_target(const struct release *release, const struct tuf_target *target)
{
    return release && target && content_equal(&release->manifest, &target->manifest);
}

static struct problem store_new_releases(struct acceptance *acceptance)
{
    for (size_t i = 0; i < acceptance->targets.targets.count; i++) {
        const struct tuf_target *target = &acceptance->targets.targets.items[i];
        if (matches_target(repository_find(acceptance->repository, &target->id), target))
            continue;
        struct arena scratch = {0};
        const struct problem problem = store_release_files(acceptance, &scratch, target);
        arena_free(&scratch);
        const bool may_be_lost = acceptance->received->restoring ||
                                 tuf_find_target(&acceptance->old_targets, &target->id);
        if (problem.code && !(problem.code == PROBLEM_NOT_FOUND && may_be_lost))
            return problem;
    }
    return NO_PROBLEM;
}

static void write_offers_and_recall(const struct acceptance *acceptance, struct db *db,
                                    const struct release *release)
{
    const struct tuf_target *target = tuf_find_target(&acceptance->targets, &release->id);
    int64_t percent = release->offers.count ? 0 : 100;
    for (size_t i = 0; i < release->offers.count; i++)
        percent = MAX(percent, release->offers.items[i].percent);
    if (acceptance->received->percent)
        percent = *acceptance->received->percent;
    for (size_t i = 0; i < target->tracks.count; i++)
        if (!release_offer(release, &target->tracks.items[i]))
            db_releases_set_offer(db, release->row,
                                  &(struct offer){target->tracks.items[i], percent});
    for (size_t i = 0; i < release->offers.count; i++)
        if (!tuf_on_track(target, &release->offers.items[i].track))
            db_releases_remove_offer(db, release->row, &release->offers.items[i].track);
    if (target->recalled)
        db_releases_recall(db, release->row, &target->fallback);
}

static void write_roots(const struct acceptance *acceptance, const struct repository *before,
                        struct db *db)
{
    for (size_t i = 0; i < acceptance->new_roots.count; i++)
        db_signed_files_add(db, &acceptance->new_roots.items[i]);
    for (size_t i = 0; i < before->keys.count && acceptance->new_roots.count; i++) {
        const struct online_key *key = &before->keys.items[i];
        if (&key->signer != repository_signer(before, &acceptance->root, TUF_SNAPSHOT) &&
            &key->signer != repository_signer(before, &acceptance->root, TUF_TIMESTAMP))
            db_online_keys_remove(db, key->row);
    }
}

static struct problem write_all(void *context, const struct repository *before, struct db *db,
                                struct instant now)
{
    const struct acceptance *acceptance = context;
    /* A server that has lost its connection has lost the lock with it. */
    const struct signed_file *targets = repository_signed_file(before, TUF_TARGETS, 0);
    if (targets && targets->version != acceptance->old_targets.version)
        return problem_of(PROBLEM_ALREADY_EXISTS,
                          "another publish came first, so run this one again");
    write_roots(acceptance, before, db);
    if (acceptance->targets.version > acceptance->old_targets.version)
        db_signed_files_add(db, &acceptance->targets);
    for (size_t i = 0; i < before->releases.count; i++) {
        const struct release *release = &before->releases.items[i];
        if (matches_target(release, tuf_find_target(&acceptance->targets, &release->id)))
            write_offers_and_recall(acceptance, db, release);
        else
            db_releases_remove(db, release->row);
    }
    for (size_t i = 0; i < acceptance->new_releases.count; i++) {
        struct release *release = &acceptance->new_releases.items[i];
        release->published_at = now.wall;
        release->row = db_releases_add(db, release);
        write_offers_and_recall(acceptance, db, release);
    }
    releases_sign_online(db, now.wall);
    return NO_PROBLEM;
}

static struct problem accept_all(struct releases *releases, struct acceptance *acceptance)
{
    const int64_t wall = clock_now(releases->services->clock).wall;
    TRY(test_roots(acceptance, wall));
    TRY(test_targets(acceptance, wall));
    TRY(store_new_releases(acceptance));
    TRY(releases_change(releases, write_all, acceptance));
    if (acceptance->new_roots.count)
        log_write(releases->services->log, LOG_INFO,
                  "accepted version %" PRId64 " of the root metadata", acceptance->root.version);
    for (size_t i = 0; i < acceptance->new_releases.count; i++)
        log_write(releases->services->log, LOG_INFO, "published %s for %s",
                  RELEASE_ID_ARGUMENTS(acceptance->new_releases.items[i].id));
    for (size_t i = 0; i < acceptance->targets.targets.count; i++) {
        const struct tuf_target *target = &acceptance->targets.targets.items[i];
        const struct release *release = repository_find(acceptance->repository, &target->id);
        if (target->recalled && release && !release->recalled)
            log_write(releases->services->log, LOG_INFO, "recalled %s for %s",
                      RELEASE_ID_ARGUMENTS(target->id));
    }
    return NO_PROBLEM;
}

static struct problem accept_latest(struct releases *releases, void *context)
{
    struct acceptance *acceptance = context;
    acceptance->repository = releases_hold(releases);
    return accept_all(releases, acceptance);
}

struct problem releases_accept(struct releases *releases, const struct signed_metadata *received)
{
    struct acceptance acceptance = {.received = received, .blob_store = &releases->blob_store};
    const struct problem problem = releases_exclusively(releases, accept_latest, &acceptance);
    snapshot_release(acceptance.repository);
    arena_free(&acceptance.arena);
    return problem;
}
