/* Writes TUF metadata as JSON, and signs it. */
#include "base/text/timestamp.h"
#include "formats/json/document.h"
#include "formats/tuf/metadata.h"

#include <sodium.h>

struct tuf_signer tuf_signer_from(const uint8_t seed[TUF_SEED_SIZE])
{
    struct tuf_signer signer;
    uint8_t secret[crypto_sign_SECRETKEYBYTES];
    memcpy(signer.seed, seed, sizeof signer.seed);
    crypto_sign_seed_keypair(signer.key.bytes, secret, seed);
    sodium_memzero(secret, sizeof secret);
    return signer;
}

struct tuf_signer tuf_signer_new(void)
{
    uint8_t seed[TUF_SEED_SIZE];
    randombytes_buf(seed, sizeof seed);
    return tuf_signer_from(seed);
}

static json_t *key_to_json(const struct tuf_key *key)
{
    char digits[2 * sizeof key->bytes + 1];
    sodium_bin2hex(digits, sizeof digits, key->bytes, sizeof key->bytes);
    return json_pack("{ss ss s{ss}}", "keytype", "ed25519", "scheme", "ed25519", "keyval", "public",
                     digits);
}

static struct digest key_id(const struct tuf_key *key)
{
    json_t *json = key_to_json(key);
    struct buffer canonical = {0};
    document_canonical(&canonical, json);
    const struct digest id = digest_of((struct span){canonical.data, canonical.length});
    buffer_free(&canonical);
    json_decref(json);
    return id;
}

static json_t *root_to_json(struct arena *arena, struct tuf_metadata *root)
{
    json_t *keys = json_object();
    json_t *roles = json_object();
    for (size_t role = 0; role < TUF_ROLES; role++) {
        struct tuf_role_keys *role_keys = &root->role_keys[role];
        json_t *ids = json_array();
        for (size_t i = 0; i < role_keys->count; i++) {
            const struct digest id = key_id(&role_keys->keys[i]);
            const char *text = digest_text(arena, &id);
            role_keys->id_hashes[i] = digest_of(span_of(text));
            json_array_append_new(ids, json_string(text));
            json_object_set_new(keys, text, key_to_json(&role_keys->keys[i]));
        }
        json_object_set_new(
            roles, tuf_roles[role].name,
            json_pack("{so sI}", "keyids", ids, "threshold", (json_int_t)role_keys->threshold));
    }
    return json_pack("{sb so so}", "consistent_snapshot", 1, "keys", keys, "roles", roles);
}

static json_t *content_to_json(struct arena *arena, const struct content *content, const char *name,
                               json_t *extra)
{
    return json_pack("{sI s{ss} so}", "length", (json_int_t)content->size, "hashes", "sha256",
                     digest_text(arena, &content->digest), name, extra);
}

static json_t *targets_to_json(struct arena *arena, const struct tuf_metadata *metadata)
{
    json_t *all = json_object();
    for (size_t i = 0; i < metadata->targets.count; i++) {
        const struct tuf_target *target = &metadata->targets.items[i];
        json_t *tracks = json_array();
        for (size_t track = 0; track < target->tracks.count; track++)
            json_array_append_new(tracks, json_string(target->tracks.items[track].text));
        json_t *custom = json_pack("{ss ss so}", "version", target->id.version.text, "platform",
                                   target->id.platform.text, "tracks", tracks);
        if (target->recalled)
            json_object_set_new(custom, "recalled", json_true());
        if (target->fallback.text[0])
            json_object_set_new(custom, "fallback", json_string(target->fallback.text));
        json_object_set_new(all, release_id_target(arena, &target->id, ""),
                            content_to_json(arena, &target->manifest, "custom", custom));
    }
    return json_pack("{so}", "targets", all);
}

static json_t *meta_to_json(struct arena *arena, const struct tuf_metadata *metadata)
{
    return json_pack(
        "{s{so}}", "meta", metadata->role == TUF_TIMESTAMP ? "snapshot.json" : "targets.json",
        content_to_json(arena, &metadata->next, "version", json_integer(metadata->next_version)));
}

static json_t *signature_of(struct arena *arena, struct span canonical,
                            const struct tuf_signer *signer)
{
    struct tuf_key key;
    uint8_t secret[crypto_sign_SECRETKEYBYTES];
    uint8_t signature[crypto_sign_BYTES];
    crypto_sign_seed_keypair(key.bytes, secret, signer->seed);
    crypto_sign_detached(signature, NULL, (const uint8_t *)canonical.data, canonical.length,
                         secret);
    sodium_memzero(secret, sizeof secret);
    const struct digest id = key_id(&key);
    return json_pack("{ss ss}", "keyid", digest_text(arena, &id), "sig",
                     hex_text(arena, signature, sizeof signature));
}

void tuf_sign(struct arena *arena, struct tuf_metadata *metadata, int64_t wall,
              const struct tuf_signer *signers, size_t count)
{
    const struct tuf_role_info *role = &tuf_roles[metadata->role];
    metadata->expires = clock_floor(wall + role->lifetime, SECOND);
    char expires[TIMESTAMP_SIZE];
    json_t *body = metadata->role == TUF_ROOT      ? root_to_json(arena, metadata)
                   : metadata->role == TUF_TARGETS ? targets_to_json(arena, metadata)
                                                   : meta_to_json(arena, metadata);
    json_object_update_new(body,
                           json_pack("{ss ss sI ss}", "_type", role->name, "spec_version", "1.0.31",
                                     "version", (json_int_t)metadata->version, "expires",
                                     timestamp_format(metadata->expires, expires)));
    struct buffer canonical = {0};
    document_canonical(&canonical, body);
    metadata->canonical =
        (struct span){arena_copy(arena, canonical.data, canonical.length), canonical.length};
    buffer_free(&canonical);

    json_t *signatures = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(signatures, signature_of(arena, metadata->canonical, &signers[i]));
    metadata->bytes =
        document_write(arena, json_pack("{so so}", "signatures", signatures, "signed", body));
}
