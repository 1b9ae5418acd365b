/* Verifies and compares parsed TUF metadata. */
#include "base/text/timestamp.h"
#include "formats/tuf/metadata.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>

/* The sizes are what other TUF clients accept by default. */
const struct tuf_role_info tuf_roles[TUF_ROLES] = {
    [TUF_ROOT] = {"root", 3652 * DAY, 512000},
    [TUF_TARGETS] = {"targets", 730 * DAY, 5000000},
    [TUF_SNAPSHOT] = {"snapshot", 7 * DAY, 16384},
    [TUF_TIMESTAMP] = {"timestamp", 7 * DAY, 16384},
};

static bool has_signed(const struct tuf_key *key, const struct digest *id_hash,
                       const struct tuf_metadata *metadata)
{
    for (size_t i = 0; i < metadata->signatures.count; i++) {
        const struct tuf_signature *signature = &metadata->signatures.items[i];
        if (digest_equal(&signature->id_hash, id_hash))
            return crypto_sign_verify_detached(signature->bytes,
                                               (const uint8_t *)metadata->canonical.data,
                                               metadata->canonical.length, key->bytes) == 0;
    }
    return false;
}

struct problem tuf_check_signatures(const struct tuf_metadata *root,
                                    const struct tuf_metadata *metadata)
{
    const struct tuf_role_keys *role_keys = &root->role_keys[metadata->role];
    int64_t valid = 0;
    for (size_t i = 0; i < role_keys->count; i++)
        valid += has_signed(&role_keys->keys[i], &role_keys->id_hashes[i], metadata);
    if (valid && valid >= role_keys->threshold)
        return NO_PROBLEM;
    const char *role = tuf_roles[metadata->role].name;
    return problem_of(PROBLEM_FORBIDDEN,
                      "the %s metadata has a wrong signature: it was changed, or not signed with "
                      "the %s key of root %" PRId64,
                      role, role, root->version);
}

struct problem tuf_check_succession(const struct tuf_metadata *root,
                                    const struct tuf_metadata *next)
{
    if (root->version) {
        TRY(tuf_check_signatures(root, next));
        if (next->version != root->version + 1)
            return problem_of(PROBLEM_FORBIDDEN, "root %" PRId64 " cannot follow root %" PRId64,
                              next->version, root->version);
    }
    return tuf_check_signatures(next, next);
}

struct problem tuf_check_fresh(const struct tuf_metadata *metadata, int64_t wall, const char *whose)
{
    if (wall < metadata->expires)
        return NO_PROBLEM;
    const struct tuf_role_info *role = &tuf_roles[metadata->role];
    const bool signed_online = metadata->role >= TUF_SNAPSHOT;
    char expiry[TIMESTAMP_SIZE];
    char now[TIMESTAMP_SIZE];
    char signed_at[TIMESTAMP_SIZE];
    return problem_of(PROBLEM_FORBIDDEN,
                      "the %s metadata expired on %s, and %s clock says %s. It was signed when %s "
                      "clock said %s. Either one of those clocks is wrong, or %s",
                      role->name, timestamp_format(metadata->expires, expiry), whose,
                      timestamp_format(wall, now),
                      signed_online ? "the server's" : "the publisher's",
                      timestamp_format(MAX(metadata->expires - role->lifetime, 0), signed_at),
                      signed_online ? "this is a stale copy" : "the publisher must renew it");
}

struct problem tuf_check_kept(const struct tuf_metadata *earlier, const struct tuf_metadata *later)
{
    for (size_t i = 0; i < earlier->targets.count; i++) {
        const struct tuf_target *before = &earlier->targets.items[i];
        const struct tuf_target *after = tuf_find_target(later, &before->id);
        bool kept = after && content_equal(&before->manifest, &after->manifest) &&
                    strcmp(before->id.version.text, after->id.version.text) == 0;
        for (size_t track = 0; kept && track < before->tracks.count; track++)
            kept = tuf_on_track(after, &before->tracks.items[track]);
        if (!kept)
            return problem_of(PROBLEM_FORBIDDEN,
                              "targets %" PRId64 " drops or changes the release %s for %s",
                              later->version, RELEASE_ID_ARGUMENTS(before->id));
    }
    return NO_PROBLEM;
}

struct problem tuf_check_recalls_kept(const struct tuf_metadata *earlier,
                                      const struct tuf_metadata *later)
{
    for (size_t i = 0; i < earlier->targets.count; i++) {
        const struct tuf_target *before = &earlier->targets.items[i];
        const struct tuf_target *after =
            before->recalled ? tuf_find_target(later, &before->id) : NULL;
        if (after && (!after->recalled || (before->fallback.text[0] && !after->fallback.text[0])))
            return problem_of(PROBLEM_FORBIDDEN,
                              "targets %" PRId64 " drops the recall of %s for %s. A muster without "
                              "\"release recall\" does that: publish with a newer one",
                              later->version, RELEASE_ID_ARGUMENTS(before->id));
    }
    return NO_PROBLEM;
}

bool tuf_refers_to(const struct tuf_metadata *parent, int64_t version, struct span bytes)
{
    if (version != parent->next_version)
        return false;
    const struct content content = content_of_bytes(bytes);
    return (parent->omits_next_size || content.size == parent->next.size) &&
           (parent->omits_next_digest || digest_equal(&content.digest, &parent->next.digest));
}

bool tuf_same(const struct tuf_metadata *a, const struct tuf_metadata *b)
{
    return a->version && a->canonical.length == b->canonical.length &&
           memcmp(a->canonical.data, b->canonical.data, a->canonical.length) == 0;
}

bool tuf_has_key(const struct tuf_role_keys *role_keys, const struct tuf_key *key)
{
    for (size_t i = 0; i < role_keys->count; i++)
        if (memcmp(role_keys->keys[i].bytes, key->bytes, sizeof key->bytes) == 0)
            return true;
    return false;
}

bool tuf_same_keys(const struct tuf_role_keys *a, const struct tuf_role_keys *b)
{
    for (size_t i = 0; i < a->count; i++)
        if (!tuf_has_key(b, &a->keys[i]))
            return false;
    return a->count == b->count;
}

struct tuf_target *tuf_find_target(const struct tuf_metadata *targets, const struct release_id *id)
{
    for (size_t i = 0; i < targets->targets.count; i++)
        if (release_id_equal(&targets->targets.items[i].id, id))
            return &targets->targets.items[i];
    return NULL;
}

bool tuf_on_track(const struct tuf_target *target, const struct label *track)
{
    for (size_t i = 0; i < target->tracks.count; i++)
        if (label_equal(&target->tracks.items[i], track))
            return true;
    return false;
}

/* The loop ends, because tuf_parse() accepts only a fallback that is older than its release. */
const struct tuf_target *tuf_find_fallback(const struct tuf_metadata *targets,
                                           const struct tuf_target *recalled)
{
    const struct tuf_target *target = recalled;
    while (target && target->recalled)
        target = target->fallback.text[0]
                     ? tuf_find_target(targets,
                                       &(struct release_id){target->fallback, target->id.platform})
                     : NULL;
    return target;
}
