#include "server/releases/repository.h"

#include "base/buffer.h"

#include <stdlib.h>

static int order_releases(const void *a, const void *b)
{
    const struct release_id *first = &((const struct release *)a)->id;
    const struct release_id *second = &((const struct release *)b)->id;
    const int order = spelled_version_compare(&second->version, &first->version);
    return order ? order : strcmp(first->platform.text, second->platform.text);
}

struct catalogue *catalogue_load(struct db *db)
{
    struct catalogue *catalogue = memory_alloc(1, sizeof *catalogue);
    catalogue->holders = 1;
    catalogue->releases = db_releases_all(db, &catalogue->arena);
    catalogue->signed_files = db_signed_files(db, &catalogue->arena);
    catalogue->keys = db_online_keys(db, &catalogue->arena);
    memory_sort(catalogue->releases.items, catalogue->releases.count, sizeof(struct release),
                order_releases);
    return catalogue;
}

void catalogue_drop(struct catalogue *catalogue)
{
    if (!catalogue || --catalogue->holders)
        return;
    arena_free(&catalogue->arena);
    free(catalogue);
}

const struct signed_file *catalogue_signed_file(const struct catalogue *catalogue,
                                                enum tuf_role role, int64_t version)
{
    for (size_t i = catalogue->signed_files.count; i--;) {
        const struct signed_file *file = &catalogue->signed_files.items[i];
        if (file->role == role && (!version || file->version == version))
            return file;
    }
    return NULL;
}

const struct release *catalogue_find(const struct catalogue *catalogue, const struct release_id *id)
{
    for (size_t i = 0; i < catalogue->releases.count; i++)
        if (release_id_equal(&catalogue->releases.items[i].id, id))
            return &catalogue->releases.items[i];
    return NULL;
}

const struct offer *release_offer(const struct release *release, const struct label *track)
{
    for (size_t i = 0; i < release->offers.count; i++)
        if (label_equal(&release->offers.items[i].track, track))
            return &release->offers.items[i];
    return NULL;
}

struct problem catalogue_metadata(const struct catalogue *catalogue, struct arena *arena,
                                  enum tuf_role role, struct tuf_metadata *metadata)
{
    const struct signed_file *file = catalogue_signed_file(catalogue, role, 0);
    *metadata = (struct tuf_metadata){.role = role};
    return file ? tuf_parse(arena, role, file->bytes, metadata) : NO_PROBLEM;
}

const struct tuf_signer *catalogue_signer(const struct catalogue *catalogue,
                                          const struct tuf_metadata *root, enum tuf_role role)
{
    for (size_t i = 0; i < catalogue->keys.count && root->holders[role].threshold == 1; i++)
        if (tuf_holds(&root->holders[role], &catalogue->keys.items[i].signer.key))
            return &catalogue->keys.items[i].signer;
    return NULL;
}

/* An install's place in the queue for one version, from 0 to 99. It depends on nothing else, so a
 * rising rollout drops nobody, and it differs between versions, so nobody is always first. */
static int64_t place_in_rollout(const struct uuid *install, const struct version *version)
{
    struct secret key;
    memcpy(key.bytes, install->bytes, sizeof key.bytes);
    char text[VERSION_TEXT_SIZE];
    return (int64_t)(secret_hash_text(&key, version_key(version, text)) % 100);
}

const struct release *catalogue_offer(const struct catalogue *catalogue,
                                      const struct update_question *question, bool *critical)
{
    const struct release *chosen = NULL;
    *critical = false;
    for (size_t i = 0; i < catalogue->releases.count; i++) {
        const struct release *release = &catalogue->releases.items[i];
        const struct version *version = &release->id.version.parsed;
        if (version_compare(version, &question->version) <= 0)
            break;
        const struct offer *offer = release_offer(release, &question->track);
        if (!offer || release->withdrawn ||
            !label_equal(&release->id.platform, &question->platform))
            continue;
        if (!chosen && (question->install ? place_in_rollout(question->install, version) : 99) <
                           offer->percent)
            chosen = release;
        *critical |= chosen && release->critical;
    }
    return chosen;
}
