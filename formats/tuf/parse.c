/* Parses TUF metadata from JSON. */
#include "base/text/timestamp.h"
#include "formats/json/document.h"
#include "formats/tuf/metadata.h"

struct metadata_parser {
    struct arena *arena;
    struct tuf_metadata *metadata;
};

static bool is_text(const json_t *object, const char *name, const char *text)
{
    return strcmp(document_text(object, name).data, text) == 0;
}

static bool read_key(const json_t *keys, const char *id, struct tuf_key *key)
{
    const json_t *entry = id ? json_object_get(keys, id) : NULL;
    return entry && is_text(entry, "keytype", "ed25519") && is_text(entry, "scheme", "ed25519") &&
           hex_parse(document_text(json_object_get(entry, "keyval"), "public"), key->bytes,
                     sizeof key->bytes);
}

static const char *read_root(const json_t *body, struct tuf_metadata *root)
{
    if (!json_is_true(json_object_get(body, "consistent_snapshot")))
        return "does not use consistent snapshots";
    for (size_t role = 0; role < TUF_ROLES; role++) {
        const json_t *entry = json_object_get(json_object_get(body, "roles"), tuf_roles[role].name);
        const json_t *ids = json_object_get(entry, "keyids");
        struct tuf_role_keys *role_keys = &root->role_keys[role];
        for (size_t i = 0; i < json_array_size(ids); i++) {
            struct tuf_key key;
            const char *id = json_string_value(json_array_get(ids, i));
            if (!read_key(json_object_get(body, "keys"), id, &key))
                return "names a key that is not a described Ed25519 key";
            if (i == TUF_MAX_KEYS || tuf_has_key(role_keys, &key))
                return "gives a role too many keys, or one twice";
            role_keys->id_hashes[role_keys->count] = digest_of(span_of(id));
            role_keys->keys[role_keys->count++] = key;
        }
        role_keys->threshold = document_count(entry, "threshold");
        /* A threshold that cannot be met is no fault of the root. That role's metadata is refused
         * until a later root corrects it. */
        if (role_keys->threshold < 1)
            return "has a role without a threshold";
    }
    return NULL;
}

static bool read_content(const json_t *entry, struct content *content)
{
    content->size = document_count(entry, "length");
    return content->size >= 0 &&
           digest_parse(document_text(json_object_get(entry, "hashes"), "sha256"),
                        &content->digest);
}

static bool read_recall(const json_t *custom, struct tuf_target *target)
{
    const json_t *recalled = json_object_get(custom, "recalled");
    target->recalled = json_is_true(recalled);
    if (!json_object_get(custom, "fallback"))
        return !recalled || json_is_boolean(recalled);
    return target->recalled &&
           spelled_version_parse(document_text(custom, "fallback"), &target->fallback) &&
           spelled_version_compare(&target->fallback, &target->id.version) < 0;
}

static bool read_target(struct arena *arena, const char *name, const json_t *entry,
                        struct tuf_target *target)
{
    const json_t *custom = json_object_get(entry, "custom");
    const json_t *tracks = json_object_get(custom, "tracks");
    for (size_t i = 0; i < json_array_size(tracks); i++) {
        const char *text = json_string_value(json_array_get(tracks, i));
        struct label track;
        if (!text || !label_parse(span_of(text), &track) || tuf_on_track(target, &track))
            return false;
        *ARENA_PUSH(arena, target->tracks) = track;
    }
    return target->tracks.count && read_content(entry, &target->manifest) &&
           spelled_version_parse(document_text(custom, "version"), &target->id.version) &&
           label_parse(document_text(custom, "platform"), &target->id.platform) &&
           strcmp(name, release_id_target(arena, &target->id, "")) == 0 &&
           read_recall(custom, target);
}

static const char *read_targets(struct arena *arena, const json_t *body,
                                struct tuf_metadata *metadata)
{
    json_t *all = json_object_get(body, "targets");
    if (!json_is_object(all))
        return "has no list of targets";
    for (void *each = json_object_iter(all); each; each = json_object_iter_next(all, each)) {
        const char *name = json_object_iter_key(each);
        if (!read_target(arena, name, json_object_iter_value(each),
                         ARENA_PUSH(arena, metadata->targets)))
            return arena_format(arena, "has a malformed entry for %.200s", name);
    }
    return NULL;
}

static const char *read_meta(const json_t *body, struct tuf_metadata *metadata)
{
    const char *name = metadata->role == TUF_TIMESTAMP ? "snapshot.json" : "targets.json";
    const json_t *entry = json_object_get(json_object_get(body, "meta"), name);
    metadata->next_version = document_count(entry, "version");
    metadata->omits_next_size = !json_object_get(entry, "length");
    metadata->omits_next_digest = !json_object_get(entry, "hashes");
    metadata->next.size = metadata->omits_next_size ? 0 : document_count(entry, "length");
    if (metadata->next_version < 1 || metadata->next.size < 0 ||
        (!metadata->omits_next_digest &&
         !digest_parse(document_text(json_object_get(entry, "hashes"), "sha256"),
                       &metadata->next.digest)))
        return "has a wrong version, length or hash for the file that it refers to";
    return NULL;
}

/* A signature that cannot be an Ed25519 one is skipped, since enough others may be valid. */
static const char *read_signatures(struct arena *arena, const json_t *list,
                                   struct tuf_metadata *metadata)
{
    json_t *seen = json_object();
    const char *error = json_is_array(list) ? NULL : "has no list of signatures";
    for (size_t i = 0; i < json_array_size(list) && !error; i++) {
        const json_t *entry = json_array_get(list, i);
        const struct span id = document_text(entry, "keyid");
        struct tuf_signature signature = {digest_of(id)};
        if (json_object_get(seen, id.data))
            error = "has two signatures with one key id";
        else if (hex_parse(document_text(entry, "sig"), signature.bytes, sizeof signature.bytes))
            *ARENA_PUSH(arena, metadata->signatures) = signature;
        json_object_set_new(seen, id.data, json_true());
    }
    json_decref(seen);
    return error;
}

/* TUF allows only one spelling of a time, so the text must equal its own formatted value. */
static bool read_expiry(struct span text, int64_t *wall)
{
    char formatted[TIMESTAMP_SIZE];
    return timestamp_parse(text, wall) &&
           strcmp(timestamp_format(*wall, formatted), text.data) == 0;
}

static const char *read_metadata(json_t *document, void *context)
{
    struct arena *arena = ((struct metadata_parser *)context)->arena;
    struct tuf_metadata *metadata = ((struct metadata_parser *)context)->metadata;
    json_t *body = json_object_get(document, "signed");
    struct span specification = document_text(body, "spec_version");
    if (!is_text(body, "_type", tuf_roles[metadata->role].name) || !span_skip(&specification, "1."))
        return "is not TUF 1 metadata of that role";
    metadata->version = document_count(body, "version");
    if (metadata->version < 1)
        return "has no version";
    if (!read_expiry(document_text(body, "expires"), &metadata->expires))
        return "has no expiry of the form 2030-01-31T12:00:00Z";

    struct buffer canonical = {0};
    const bool valid = document_canonical(&canonical, body);
    metadata->canonical =
        (struct span){arena_copy(arena, canonical.data, canonical.length), canonical.length};
    buffer_free(&canonical);
    if (!valid)
        return "holds a fraction, which cannot be signed";

    const char *error = read_signatures(arena, json_object_get(document, "signatures"), metadata);
    if (error)
        return error;
    return metadata->role == TUF_ROOT      ? read_root(body, metadata)
           : metadata->role == TUF_TARGETS ? read_targets(arena, body, metadata)
                                           : read_meta(body, metadata);
}

struct problem tuf_parse(struct arena *arena, enum tuf_role role, struct span bytes,
                         struct tuf_metadata *metadata)
{
    const char *what = arena_format(arena, "the %s metadata", tuf_roles[role].name);
    if (bytes.length > tuf_roles[role].max_bytes)
        return problem_of(PROBLEM_MALFORMED, "%s is larger than %zu bytes", what,
                          tuf_roles[role].max_bytes);
    struct tuf_metadata parsed = {.role = role};
    TRY(document_read(bytes, what, read_metadata, &(struct metadata_parser){arena, &parsed}));
    parsed.bytes = (struct span){arena_copy(arena, bytes.data, bytes.length), bytes.length};
    *metadata = parsed;
    return NO_PROBLEM;
}
