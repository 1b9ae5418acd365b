/* Loads the repository, signs with the online keys, and changes rollouts and withdrawals. */
#include "base/text/timestamp.h"
#include "server/control/folder.h"
#include "server/releases/state.h"

#include <stdlib.h>

enum {
    MAX_KEYS = 32,
    FETCHER_THREADS = 2,
    FETCHER_NICENESS = 5,
    /* Versions run ahead of the clock while the server signs more than once a second. */
    RESTORE_VERSION_MARGIN = 1000,
};

#define START_OF_2025 INT64_C(1735689600000)
#define MIN_MILLISECOND_VERSION INT64_C(1000000000000)

const struct repository *releases_hold(struct releases *releases)
{
    return snapshot_hold(&releases->repository);
}

const struct blob_store *releases_blob_store(const struct releases *releases)
{
    return &releases->blob_store;
}

struct workers *releases_fetchers(const struct releases *releases)
{
    return releases->fetchers;
}

static struct problem with_shared_lock(struct releases *releases,
                                       struct problem (*work)(struct releases *, void *),
                                       void *context)
{
    struct db *db = shared_files_begin(releases->blob_store.shared);
    db_files_lock(db);
    struct problem problem = db_failure(db);
    if (problem.code)
        problem = problem_of(PROBLEM_UNAVAILABLE,
                             "another server is publishing, or the database does not answer: %s",
                             problem.detail);
    else
        problem = store_run(releases->services->store, NULL, NULL);
    if (!problem.code)
        problem = work(releases, context);
    shared_files_commit(releases->blob_store.shared, db);
    return problem;
}

struct problem releases_exclusively(struct releases *releases,
                                    struct problem (*work)(struct releases *releases,
                                                           void *context),
                                    void *context)
{
    pthread_mutex_lock(&releases->accepting);
    const struct problem problem = releases->blob_store.shared
                                       ? with_shared_lock(releases, work, context)
                                       : work(releases, context);
    pthread_mutex_unlock(&releases->accepting);
    return problem;
}

struct release_job {
    releases_writer *write;
    void *context;
};

static struct problem run_writer(void *context, struct transaction *transaction)
{
    const struct release_job *job = context;
    const struct repository *before = repository_load(transaction->db);
    const struct problem problem =
        job->write(job->context, before, transaction->db, transaction->now);
    snapshot_release(before);
    transaction_add_change(transaction, CHANGE_RELEASES);
    return problem;
}

struct problem releases_change(struct releases *releases, releases_writer *write, void *context)
{
    return store_run(releases->services->store, run_writer, &(struct release_job){write, context});
}

static struct problem read_repository(void *context, struct transaction *transaction)
{
    const struct repository **repository = context;
    *repository = repository_load(transaction->db);
    return NO_PROBLEM;
}

/* If the database cannot be read, the old snapshot stays, and releases_tick() tries again. */
static struct problem reload(struct releases *releases)
{
    const struct repository *repository = NULL;
    const struct problem problem =
        store_read_here(releases->services->store, read_repository, &repository);
    releases->reload_needed = problem.code != PROBLEM_NONE;
    if (problem.code)
        snapshot_release(repository);
    else
        snapshot_publish(&releases->repository, repository);
    return problem;
}

static void sweep_cache(struct task *task, struct db *reader)
{
    (void)reader;
    struct releases *releases = CONTAINER_OF(task, struct releases, sweep);
    releases->is_sweep_queued = false;
    blob_store_sweep_cache(&releases->blob_store);
}

static void queue_sweep(struct releases *releases)
{
    if (releases->fetchers && !atomic_exchange(&releases->is_sweep_queued, true) &&
        workers_submit(releases->fetchers, &releases->sweep).code)
        releases->is_sweep_queued = false;
}

/* CHANGE_RELEASES has no data, so that the server's signing keys never leave the database. */
static void apply_change(void *releases, const struct change *change)
{
    (void)change;
    reload(releases);
    queue_sweep(releases);
}

/* Versions follow the clock, so that they do not fall when a backup is restored. They count seconds
 * since 2025, which fits the 32 bits that some TUF clients have. A repository that began with
 * milliseconds since 1970 must go on with them. */
static int64_t next_online_version(const struct signed_file *last, int64_t wall)
{
    const int64_t before = last ? last->version : 0;
    return MAX(before + 1,
               before >= MIN_MILLISECOND_VERSION ? wall : (wall - START_OF_2025) / SECOND);
}

static void sign_online(struct db *db, int64_t wall, int64_t version_margin)
{
    const struct repository *repository = repository_load(db);
    struct arena scratch = {0};
    struct arena *arena = &scratch;
    const struct signed_file *targets = repository_signed_file(repository, TUF_TARGETS, 0);
    struct tuf_metadata root;
    bool intact = !repository_metadata(repository, arena, TUF_ROOT, &root).code && targets;
    struct signed_file referenced = intact ? *targets : (struct signed_file){0};
    for (enum tuf_role role = TUF_SNAPSHOT; intact && role <= TUF_TIMESTAMP; role++) {
        const struct tuf_signer *signer = repository_signer(repository, &root, role);
        const struct signed_file *last = repository_signed_file(repository, role, 0);
        struct tuf_metadata metadata = {.role = role,
                                        .version = next_online_version(last, wall) + version_margin,
                                        .next_version = referenced.version,
                                        .next = content_of_bytes(referenced.bytes)};
        intact = signer != NULL;
        tuf_sign(arena, &metadata, wall, signer, intact);
        db_signed_files_add(db, &metadata);
        referenced = (struct signed_file){.version = metadata.version, .bytes = metadata.bytes};
    }
    if (!intact)
        db_fail_damaged(db, "repository of releases");
    arena_free(arena);
    snapshot_release(repository);
}

void releases_sign_online(struct db *db, int64_t wall)
{
    sign_online(db, wall, 0);
}

void releases_sign_restored(struct db *db, int64_t wall)
{
    sign_online(db, wall, RESTORE_VERSION_MARGIN);
}

static void warn_of_expiry(const struct releases *releases, int64_t wall)
{
    for (enum tuf_role role = TUF_ROOT; role <= TUF_TARGETS; role++) {
        const struct signed_file *file =
            repository_signed_file(snapshot_current(&releases->repository), role, 0);
        char when[TIMESTAMP_SIZE];
        if (file && file->expires - wall < EXPIRY_WARNING)
            log_write(releases->services->log, LOG_WARNING,
                      "updates stop when the %s metadata expires, at %s: run \"muster keys renew\"",
                      tuf_roles[role].name, timestamp_format(file->expires, when));
    }
}

static bool is_signing_due(const struct releases *releases, int64_t wall)
{
    const struct signed_file *file =
        repository_signed_file(snapshot_current(&releases->repository), TUF_TIMESTAMP, 0);
    return file && llabs(file->expires - tuf_roles[TUF_TIMESTAMP].lifetime - wall) >= DAY;
}

static struct problem write_signatures(void *releases, struct transaction *transaction)
{
    /* Another server may have come first. */
    if (!is_signing_due(releases, transaction->now.wall))
        return NO_PROBLEM;
    releases_sign_online(transaction->db, transaction->now.wall);
    transaction_add_change(transaction, CHANGE_RELEASES);
    return NO_PROBLEM;
}

static struct problem request_reload(void *context, struct transaction *transaction)
{
    (void)context;
    transaction_add_change(transaction, CHANGE_RELEASES);
    return NO_PROBLEM;
}

/* Signs once a day, and also when the clock has been set back by more than a day. */
bool releases_tick(void *context, struct instant now, bool last)
{
    struct releases *releases = context;
    struct store *store = releases->services->store;
    if (last || now.steady < releases->retry_due)
        return false;
    if (releases->reload_needed) {
        releases->retry_due = now.steady + SECOND;
        store_run_here(store, request_reload, NULL);
        return false;
    }
    if (!is_signing_due(releases, now.wall))
        return false;
    if (store_run_here(store, write_signatures, releases).code)
        releases->retry_due = now.steady + MINUTE;
    else
        warn_of_expiry(releases, now.wall);
    return false;
}

struct problem releases_open(const struct services *services, struct releases **opened)
{
    struct releases *releases = *opened = memory_alloc(1, sizeof *releases);
    releases->services = services;
    pthread_mutex_init(&releases->accepting, NULL);
    snapshot_slot_init(&releases->repository);
    const struct settings *settings = services_settings(services);
    const char *shared = settings->server.database;
    TRY(blob_store_open(&releases->arena,
                        shared ? folder_cache(&releases->arena, settings->server.data)
                               : settings->server.data,
                        &releases->blob_store));
    if (shared) {
        releases->blob_store.shared = shared_files_open(shared);
        releases->sweep.run = sweep_cache;
        TRY(workers_open(shared, FETCHER_THREADS, FETCHER_NICENESS, &releases->fetchers));
        queue_sweep(releases);
    }
    store_subscribe(services->store, CHANGE_RELEASES, apply_change, releases);
    return reload(releases);
}

void releases_close(struct releases *releases)
{
    if (!releases)
        return;
    workers_close(releases->fetchers);
    shared_files_close(releases->blob_store.shared);
    snapshot_slot_free(&releases->repository);
    pthread_mutex_destroy(&releases->accepting);
    arena_free(&releases->arena);
    free(releases);
}

static struct problem write_key(void *context, const struct repository *before, struct db *db,
                                struct instant now)
{
    (void)now;
    /* Accepting a root deletes all keys but its own two. So the two oldest keys may be in use, and
     * the third is the oldest that is not. */
    if (before->keys.count >= MAX_KEYS)
        db_online_keys_remove(db, before->keys.items[2].row);
    db_online_keys_add(db, context);
    return NO_PROBLEM;
}

static struct problem add_key(struct releases *releases, void *signer)
{
    return releases_change(releases, write_key, signer);
}

struct problem releases_new_key(struct releases *releases, struct tuf_key *key)
{
    struct tuf_signer signer = tuf_signer_new();
    *key = signer.key;
    return releases_exclusively(releases, add_key, &signer);
}

struct offer_update {
    const struct release_selection *selection;
    bool withdraws;
    int64_t percent;
    int64_t count;
};

bool selection_has(const struct release_selection *selection, const struct release *release)
{
    return spelled_version_compare(&selection->id.version, &release->id.version) == 0 &&
           (!selection->id.platform.text[0] ||
            label_equal(&selection->id.platform, &release->id.platform)) &&
           (!selection->track.text[0] || release_offer(release, &selection->track));
}

static void set_percent(struct db *db, const struct release *release,
                        const struct offer_update *update)
{
    const struct label *only = &update->selection->track;
    for (size_t i = 0; i < release->offers.count; i++) {
        const struct offer offer = {release->offers.items[i].track, update->percent};
        if (!only->text[0] || label_equal(only, &offer.track))
            db_releases_set_offer(db, release->row, &offer);
    }
}

static struct problem write_offer_update(void *context, const struct repository *before,
                                         struct db *db, struct instant now)
{
    (void)now;
    struct offer_update *update = context;
    const struct release_selection *selection = update->selection;
    bool found = false;
    for (size_t i = 0; i < before->releases.count; i++) {
        const struct release *release = &before->releases.items[i];
        if (!selection_has(selection, release))
            continue;
        found = true;
        update->count += update->withdraws || !release->withdrawn;
        if (update->withdraws)
            db_releases_withdraw(db, release->row);
        else if (!release->withdrawn)
            set_percent(db, release, update);
    }
    if (update->count)
        return NO_PROBLEM;
    if (found)
        return problem_in(
            "version", PROBLEM_NOT_FOUND,
            "%s was withdrawn, recalled or pruned, which is final: publish a later version",
            selection->id.version.text);
    return problem_in("version", PROBLEM_NOT_FOUND, "there is no release %s%s%s%s%s",
                      selection->id.version.text, selection->id.platform.text[0] ? " for " : "",
                      selection->id.platform.text, selection->track.text[0] ? " on " : "",
                      selection->track.text);
}

struct problem releases_roll_out(struct releases *releases,
                                 const struct release_selection *selection, int64_t percent,
                                 int64_t *count)
{
    struct offer_update update = {.selection = selection, .percent = percent};
    const struct problem problem = releases_change(releases, write_offer_update, &update);
    *count = update.count;
    return problem;
}

struct problem releases_withdraw(struct releases *releases,
                                 const struct release_selection *selection, int64_t *count)
{
    struct offer_update update = {.selection = selection, .withdraws = true};
    const struct problem problem = releases_change(releases, write_offer_update, &update);
    *count = update.count;
    return problem;
}
