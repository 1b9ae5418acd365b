/* The catalogue's life, the server's own signatures, and the choices that need no signature. */
#include "base/text/timestamp.h"
#include "server/releases/state.h"

#include <stdlib.h>

enum {
    MAX_KEYS = 32,
};

struct repository *releases_hold(struct releases *releases)
{
    pthread_mutex_lock(&releases->lock);
    struct repository *repository = releases->repository;
    repository->role_keys++;
    pthread_mutex_unlock(&releases->lock);
    return repository;
}

const struct blob_store *releases_blob_store(const struct releases *releases)
{
    return &releases->blob_store;
}

struct change {
    struct releases *releases;
    releases_writer *write;
    void *context;
    struct repository *after;
};

static struct problem write_change(void *context, struct db *db, struct instant now)
{
    struct change *change = context;
    struct repository *before = repository_load(db);
    const struct problem problem = change->write(change->context, before, db, now);
    repository_drop(before);
    change->after = problem.code ? NULL : repository_load(db);
    return problem;
}

static void finish_change(void *context, bool committed)
{
    const struct change *change = context;
    struct releases *releases = change->releases;
    struct repository *unwanted = committed ? releases->repository : change->after;
    pthread_mutex_lock(&releases->lock);
    if (committed)
        releases->repository = change->after;
    pthread_mutex_unlock(&releases->lock);
    repository_drop(unwanted);
}

struct problem releases_change(struct releases *releases, releases_writer *write, void *context)
{
    struct change change = {releases, write, context};
    return store_run(releases->services->store, write_change, finish_change, &change);
}

void releases_sign_online(struct db *db, int64_t wall)
{
    struct repository *repository = repository_load(db);
    struct arena *arena = &repository->arena;
    const struct signed_file *targets = repository_signed_file(repository, TUF_TARGETS, 0);
    struct tuf_metadata root;
    bool whole = !repository_metadata(repository, arena, TUF_ROOT, &root).code && targets;
    struct signed_file below = whole ? *targets : (struct signed_file){0};
    for (enum tuf_role role = TUF_SNAPSHOT; whole && role <= TUF_TIMESTAMP; role++) {
        const struct tuf_signer *signer = repository_signer(repository, &root, role);
        const struct signed_file *last = repository_signed_file(repository, role, 0);
        /* Versions follow the clock, so that they do not fall when a backup is restored. */
        struct tuf_metadata metadata = {.role = role,
                                        .version = MAX(wall, last ? last->version + 1 : 1),
                                        .next_version = below.version,
                                        .next = content_of_bytes(below.bytes)};
        whole = signer != NULL;
        tuf_sign(arena, &metadata, wall, signer, whole);
        db_signed_files_add(db, &metadata);
        below = (struct signed_file){.version = metadata.version, .bytes = metadata.bytes};
    }
    if (!whole)
        db_fail_damaged(db, "repository of releases");
    repository_drop(repository);
}

static void warn_of_expiry(const struct releases *releases, int64_t wall)
{
    for (enum tuf_role role = TUF_ROOT; role <= TUF_TARGETS; role++) {
        const struct signed_file *file = repository_signed_file(releases->repository, role, 0);
        char when[TIMESTAMP_SIZE];
        if (file && file->expires - wall < EXPIRY_WARNING)
            log_write(releases->services->log, LOG_WARNING,
                      "updates stop when the %s metadata expires, at %s: run \"muster keys renew\"",
                      tuf_roles[role].name, timestamp_format(file->expires, when));
    }
}

/* Daily, and when the clock has been set back by more than that. */
static bool keep_fresh(void *context, struct instant now, bool last)
{
    struct releases *releases = context;
    const struct signed_file *file = repository_signed_file(releases->repository, TUF_TIMESTAMP, 0);
    if (last || !file || now.steady < releases->periodic_task_due ||
        llabs(file->expires - tuf_roles[TUF_TIMESTAMP].lifetime - now.wall) < DAY)
        return false;
    struct db *db = store_begin(releases->services->store);
    releases_sign_online(db, now.wall);
    struct change change = {.releases = releases, .after = repository_load(db)};
    const bool committed = !store_commit(releases->services->store).code;
    finish_change(&change, committed);
    if (committed)
        warn_of_expiry(releases, now.wall);
    else
        releases->periodic_task_due = now.steady + MINUTE;
    return false;
}

struct problem releases_open(const struct services *services, struct releases **opened)
{
    struct releases *releases = *opened = memory_alloc(1, sizeof *releases);
    releases->services = services;
    pthread_mutex_init(&releases->accepting, NULL);
    pthread_mutex_init(&releases->lock, NULL);
    TRY(blob_store_open(&releases->arena, services->settings->server.data, &releases->blob_store));
    releases->repository = repository_load(store_begin(services->store));
    store_add_periodic_task(services->store, keep_fresh, releases);
    return store_commit(services->store);
}

void releases_close(struct releases *releases)
{
    if (!releases)
        return;
    repository_drop(releases->repository);
    pthread_mutex_destroy(&releases->accepting);
    pthread_mutex_destroy(&releases->lock);
    arena_free(&releases->arena);
    free(releases);
}

static struct problem write_key(void *context, const struct repository *before, struct db *db,
                                struct instant now)
{
    (void)now;
    /* A new root leaves only its own keys, at most two, and so those are the oldest. */
    if (before->keys.count >= MAX_KEYS)
        db_online_keys_remove(db, before->keys.items[2].row);
    db_online_keys_add(db, context);
    return NO_PROBLEM;
}

struct problem releases_new_key(struct releases *releases, struct tuf_key *key)
{
    struct tuf_signer signer = tuf_signer_new();
    *key = signer.key;
    pthread_mutex_lock(&releases->accepting);
    const struct problem problem = releases_change(releases, write_key, &signer);
    pthread_mutex_unlock(&releases->accepting);
    return problem;
}

struct choice {
    const struct selection *selection;
    bool withdraws;
    int64_t percent;
    int64_t count;
};

static bool selects(const struct selection *selection, const struct release *release)
{
    return spelled_version_compare(&selection->id.version, &release->id.version) == 0 &&
           (!selection->id.platform.text[0] ||
            label_equal(&selection->id.platform, &release->id.platform)) &&
           (!selection->track.text[0] || release_offer(release, &selection->track));
}

static void set_percent(struct db *db, const struct release *release, const struct choice *choice)
{
    const struct label *only = &choice->selection->track;
    for (size_t i = 0; i < release->offers.count; i++) {
        const struct offer offer = {release->offers.items[i].track, choice->percent};
        if (!only->text[0] || label_equal(only, &offer.track))
            db_releases_set_offer(db, release->row, &offer);
    }
}

static struct problem write_choice(void *context, const struct repository *before, struct db *db,
                                   struct instant now)
{
    (void)now;
    struct choice *choice = context;
    const struct selection *selection = choice->selection;
    bool found = false;
    for (size_t i = 0; i < before->releases.count; i++) {
        const struct release *release = &before->releases.items[i];
        if (!selects(selection, release))
            continue;
        found = true;
        choice->count += choice->withdraws || !release->withdrawn;
        if (choice->withdraws)
            db_releases_withdraw(db, release->row);
        else if (!release->withdrawn)
            set_percent(db, release, choice);
    }
    if (choice->count)
        return NO_PROBLEM;
    if (found)
        return problem_in("version", PROBLEM_NOT_FOUND,
                          "%s was withdrawn, which is final: publish a later version",
                          selection->id.version.text);
    return problem_in("version", PROBLEM_NOT_FOUND, "there is no release %s%s%s%s%s",
                      selection->id.version.text, selection->id.platform.text[0] ? " for " : "",
                      selection->id.platform.text, selection->track.text[0] ? " on " : "",
                      selection->track.text);
}

struct problem releases_roll_out(struct releases *releases, const struct selection *selection,
                                 int64_t percent, int64_t *count)
{
    struct choice choice = {.selection = selection, .percent = percent};
    const struct problem problem = releases_change(releases, write_choice, &choice);
    *count = choice.count;
    return problem;
}

struct problem releases_withdraw(struct releases *releases, const struct selection *selection,
                                 int64_t *count)
{
    struct choice choice = {.selection = selection, .withdraws = true};
    const struct problem problem = releases_change(releases, write_choice, &choice);
    *count = choice.count;
    return problem;
}
