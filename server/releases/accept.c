/* Taking what the admin has signed: all of it is tested first, and then written at once. */
#include "server/releases/state.h"

#include <inttypes.h>

struct intake {
    struct arena arena;
    const struct signed_metadata *received;
    const struct blob_store *blob_store;
    struct repository *repository;
    struct tuf_metadata root; /* the latest so far */
    ARRAY_OF(struct tuf_metadata) new_roots;
    bool new_targets_key;
    struct tuf_metadata old_targets;
    struct tuf_metadata targets;
    struct release_list new_releases;
};

static struct problem test_root(struct intake *intake, const char *text)
{
    struct tuf_metadata root;
    TRY(tuf_parse(&intake->arena, TUF_ROOT, span_of(text), &root));
    const struct signed_file *file =
        repository_signed_file(intake->repository, TUF_ROOT, root.version);
    if (file) {
        struct tuf_metadata stored;
        TRY(tuf_parse(&intake->arena, TUF_ROOT, file->bytes, &stored));
        if (tuf_same(&stored, &root))
            return NO_PROBLEM;
        return problem_of(PROBLEM_ALREADY_EXISTS,
                          "the server has another root %" PRId64 ": these are not its keys",
                          root.version);
    }
    if ((!intake->root.version && root.version != 1) || root.version > TUF_MAX_ROOTS)
        return problem_in("roots", PROBLEM_INVALID_FIELD, "roots are numbered from 1 to %d",
                          TUF_MAX_ROOTS);
    TRY(tuf_check_succession(&intake->root, &root));
    intake->new_targets_key |=
        !tuf_same_keys(&intake->root.role_keys[TUF_TARGETS], &root.role_keys[TUF_TARGETS]);
    *ARENA_PUSH(&intake->arena, intake->new_roots) = root;
    intake->root = root;
    return NO_PROBLEM;
}

static struct problem test_roots(struct intake *intake, int64_t wall)
{
    TRY(repository_metadata(intake->repository, &intake->arena, TUF_ROOT, &intake->root));
    for (size_t i = 0; i < intake->received->roots.count; i++)
        TRY(test_root(intake, intake->received->roots.items[i]));
    if (!intake->root.version)
        return problem_of(PROBLEM_NOT_FOUND, "the server has no root: run \"muster keys init\"");
    for (enum tuf_role role = TUF_SNAPSHOT; role <= TUF_TIMESTAMP; role++)
        if (!repository_signer(intake->repository, &intake->root, role))
            return problem_in("roots", PROBLEM_INVALID_FIELD,
                              "the server does not have the %s key of root %" PRId64,
                              tuf_roles[role].name, intake->root.version);
    return tuf_check_fresh(&intake->root, wall);
}

static struct problem test_targets(struct intake *intake, int64_t wall)
{
    struct tuf_metadata *targets = &intake->targets;
    struct tuf_metadata *old = &intake->old_targets;
    TRY(repository_metadata(intake->repository, &intake->arena, TUF_TARGETS, old));
    TRY(tuf_parse(&intake->arena, TUF_TARGETS, span_of(intake->received->targets), targets));
    TRY(tuf_check_signatures(&intake->root, targets));
    TRY(tuf_check_fresh(targets, wall));
    if (targets->version <= old->version && (!tuf_same(old, targets) || intake->new_targets_key))
        return problem_of(PROBLEM_ALREADY_EXISTS,
                          "the server already has targets %" PRId64
                          ": another publish came first, so run this one again",
                          old->version);
    for (size_t i = 0; i < targets->targets.count; i++) {
        const struct tuf_target *target = &targets->targets.items[i];
        if (tuf_find_target(targets, &target->id) != target)
            return problem_of(PROBLEM_ALREADY_EXISTS, "the targets list %s for %s twice",
                              RELEASE_ID_ARGUMENTS(target->id));
    }
    /* A new key may disown what a stolen one has signed. */
    return intake->new_targets_key ? NO_PROBLEM : tuf_check_kept(old, targets);
}

static struct problem take_in(struct intake *intake, struct arena *scratch,
                              const struct tuf_target *target)
{
    struct manifest manifest;
    TRY(blob_store_read_manifest(intake->blob_store, scratch, &target->manifest.digest, &manifest));
    TRY(manifest_check_id(&manifest, &target->id));
    const struct digests missing = blob_store_missing(intake->blob_store, scratch, &manifest);
    if (missing.count)
        return problem_of(PROBLEM_NOT_FOUND, "%s for %s lacks %zu of its files, such as %s",
                          RELEASE_ID_ARGUMENTS(target->id), missing.count,
                          digest_text(scratch, &missing.items[0]));
    TRY(blob_store_keep(intake->blob_store, &target->manifest.digest, &manifest));
    const struct release release = {.id = target->id,
                                    .manifest = target->manifest,
                                    .size = manifest_size(&manifest),
                                    .files = manifest_file_count(&manifest),
                                    .notes = arena_text(&intake->arena, manifest.notes),
                                    .critical = manifest.critical};
    *ARENA_PUSH(&intake->arena, intake->new_releases) = release;
    return NO_PROBLEM;
}

static bool is_signed_as(const struct release *release, const struct tuf_target *target)
{
    return release && target && content_equal(&release->manifest, &target->manifest);
}

static struct problem take_in_releases(struct intake *intake)
{
    for (size_t i = 0; i < intake->targets.targets.count; i++) {
        const struct tuf_target *target = &intake->targets.targets.items[i];
        if (is_signed_as(repository_find(intake->repository, &target->id), target))
            continue;
        struct arena scratch = {0};
        const struct problem problem = take_in(intake, &scratch, target);
        arena_free(&scratch);
        const bool may_be_lost =
            intake->received->restoring || tuf_find_target(&intake->old_targets, &target->id);
        if (problem.code && !(problem.code == PROBLEM_NOT_FOUND && may_be_lost))
            return problem;
    }
    return NO_PROBLEM;
}

static void write_offers(const struct intake *intake, struct db *db, const struct release *release)
{
    const struct tuf_target *target = tuf_find_target(&intake->targets, &release->id);
    int64_t percent = release->offers.count ? 0 : 100;
    for (size_t i = 0; i < release->offers.count; i++)
        percent = MAX(percent, release->offers.items[i].percent);
    if (intake->received->percent)
        percent = *intake->received->percent;
    for (size_t i = 0; i < target->tracks.count; i++)
        if (!release_offer(release, &target->tracks.items[i]))
            db_releases_set_offer(db, release->row,
                                  &(struct offer){target->tracks.items[i], percent});
    for (size_t i = 0; i < release->offers.count; i++)
        if (!tuf_on_track(target, &release->offers.items[i].track))
            db_releases_remove_offer(db, release->row, &release->offers.items[i].track);
}

static void write_roots(const struct intake *intake, const struct repository *before, struct db *db)
{
    for (size_t i = 0; i < intake->new_roots.count; i++)
        db_signed_files_add(db, &intake->new_roots.items[i]);
    for (size_t i = 0; i < before->keys.count && intake->new_roots.count; i++) {
        const struct online_key *key = &before->keys.items[i];
        if (&key->signer != repository_signer(before, &intake->root, TUF_SNAPSHOT) &&
            &key->signer != repository_signer(before, &intake->root, TUF_TIMESTAMP))
            db_online_keys_remove(db, key->row);
    }
}

static struct problem write_all(void *context, const struct repository *before, struct db *db,
                                struct instant now)
{
    const struct intake *intake = context;
    write_roots(intake, before, db);
    if (intake->targets.version > intake->old_targets.version)
        db_signed_files_add(db, &intake->targets);
    for (size_t i = 0; i < before->releases.count; i++) {
        const struct release *release = &before->releases.items[i];
        if (is_signed_as(release, tuf_find_target(&intake->targets, &release->id)))
            write_offers(intake, db, release);
        else
            db_releases_remove(db, release->row);
    }
    for (size_t i = 0; i < intake->new_releases.count; i++) {
        struct release *release = &intake->new_releases.items[i];
        release->published_at = now.wall;
        release->row = db_releases_add(db, release);
        write_offers(intake, db, release);
    }
    releases_sign_online(db, now.wall);
    return NO_PROBLEM;
}

static struct problem accept_all(struct releases *releases, struct intake *intake)
{
    const int64_t wall = clock_now(releases->services->clock).wall;
    TRY(test_roots(intake, wall));
    TRY(test_targets(intake, wall));
    TRY(take_in_releases(intake));
    TRY(releases_change(releases, write_all, intake));
    if (intake->new_roots.count)
        log_write(releases->services->log, LOG_INFO, "took root %" PRId64, intake->root.version);
    for (size_t i = 0; i < intake->new_releases.count; i++)
        log_write(releases->services->log, LOG_INFO, "published %s for %s",
                  RELEASE_ID_ARGUMENTS(intake->new_releases.items[i].id));
    return NO_PROBLEM;
}

struct problem releases_accept(struct releases *releases, const struct signed_metadata *received)
{
    pthread_mutex_lock(&releases->accepting);
    struct intake intake = {.received = received,
                            .blob_store = &releases->blob_store,
                            .repository = releases_hold(releases)};
    const struct problem problem = accept_all(releases, &intake);
    pthread_mutex_unlock(&releases->accepting);
    repository_drop(intake.repository);
    arena_free(&intake.arena);
    return problem;
}
