#include "server/releases/repository.h"

#include "base/buffer.h"

#include <stdlib.h>

static int compare_releases(const void *a, const void *b)
{
    const struct release_id *first = &((const struct release *)a)->id;
    const struct release_id *second = &((const struct release *)b)->id;
    const int order = spelled_version_compare(&second->version, &first->version);
    return order ? order : strcmp(first->platform.text, second->platform.text);
}

static void free_repository(void *snapshot)
{
    struct repository *repository = snapshot;
    arena_free(&repository->arena);
    free(repository);
}

const struct repository *repository_load(struct db *db)
{
    struct repository *repository = memory_alloc(1, sizeof *repository);
    snapshot_init(&repository->snapshot, free_repository);
    repository->releases = db_releases_all(db, &repository->arena);
    repository->signed_files = db_signed_files(db, &repository->arena);
    repository->keys = db_online_keys(db, &repository->arena);
    memory_sort(repository->releases.items, repository->releases.count, sizeof(struct release),
                compare_releases);
    return repository;
}

const struct signed_file *repository_signed_file(const struct repository *repository,
                                                 enum tuf_role role, int64_t version)
{
    for (size_t i = repository->signed_files.count; i--;) {
        const struct signed_file *file = &repository->signed_files.items[i];
        if (file->role == role && (!version || file->version == version))
            return file;
    }
    return NULL;
}

const struct release *repository_find(const struct repository *repository,
                                      const struct release_id *id)
{
    for (size_t i = 0; i < repository->releases.count; i++)
        if (release_id_equal(&repository->releases.items[i].id, id))
            return &repository->releases.items[i];
    return NULL;
}

const struct offer *release_offer(const struct release *release, const struct label *track)
{
    for (size_t i = 0; i < release->offers.count; i++)
        if (label_equal(&release->offers.items[i].track, track))
            return &release->offers.items[i];
    return NULL;
}

bool release_is_fully_rolled_out(const struct release *release, const struct label *track)
{
    const struct offer *offer = release_offer(release, track);
    return offer && offer->percent == 100 && !release->withdrawn;
}

const struct release *repository_latest(const struct repository *repository,
                                        const struct label *platform, const struct label *track)
{
    for (size_t i = 0; i < repository->releases.count; i++) {
        const struct release *release = &repository->releases.items[i];
        if (release_is_fully_rolled_out(release, track) &&
            (!platform || label_equal(&release->id.platform, platform)))
            return release;
    }
    return NULL;
}

const struct version *repository_latest_final_version(const struct repository *repository)
{
    for (size_t i = 0; i < repository->releases.count; i++) {
        const struct release *release = &repository->releases.items[i];
        if (release_is_fully_rolled_out(release, &(struct label){DEFAULT_TRACK}) &&
            !release->id.version.parsed.prerelease[0])
            return &release->id.version.parsed;
    }
    return NULL;
}

struct problem repository_metadata(const struct repository *repository, struct arena *arena,
                                   enum tuf_role role, struct tuf_metadata *metadata)
{
    const struct signed_file *file = repository_signed_file(repository, role, 0);
    *metadata = (struct tuf_metadata){.role = role};
    return file ? tuf_parse(arena, role, file->bytes, metadata) : NO_PROBLEM;
}

const struct tuf_signer *repository_signer(const struct repository *repository,
                                           const struct tuf_metadata *root, enum tuf_role role)
{
    for (size_t i = 0; i < repository->keys.count && root->role_keys[role].threshold == 1; i++)
        if (tuf_has_key(&root->role_keys[role], &repository->keys.items[i].signer.key))
            return &repository->keys.items[i].signer;
    return NULL;
}

/* Returns a number from 0 to 99. The install is offered the version if this is below the rollout.
 * It does not depend on the rollout, so raising that drops no install. It depends on the version,
 * so the same installs are not always first. */
static int64_t rollout_bucket(const struct uuid *install, const struct version *version)
{
    struct secret key;
    memcpy(key.bytes, install->bytes, sizeof key.bytes);
    char text[VERSION_TEXT_SIZE];
    return (int64_t)(secret_hash_text(&key, version_key(version, text)) % 100);
}

const struct release *repository_offer(const struct repository *repository,
                                       const struct update_question *question, bool *critical)
{
    const struct release *chosen = NULL;
    *critical = false;
    for (size_t i = 0; i < repository->releases.count; i++) {
        const struct release *release = &repository->releases.items[i];
        const struct version *version = &release->id.version.parsed;
        if (version_compare(version, &question->version) <= 0)
            break;
        const struct offer *offer = release_offer(release, &question->track);
        if (!offer || release->withdrawn ||
            !label_equal(&release->id.platform, &question->platform))
            continue;
        if (!chosen &&
            (question->install ? rollout_bucket(question->install, version) : 99) < offer->percent)
            chosen = release;
        *critical |= chosen && release->critical;
    }
    return chosen;
}
