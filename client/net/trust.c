#include "client/net/trust.h"

#include "base/os/file.h"
#include "formats/chunks/block.h"

#include <inttypes.h>

#define OUR_CLOCK "this computer's"

static const char *path_of(const struct trust *trust, enum tuf_role role)
{
    return arena_format(trust->arena, "%s/%s.json", trust->folder, tuf_roles[role].name);
}

struct problem trust_read_file(struct arena *arena, const char *path, enum tuf_role role,
                               struct tuf_metadata *metadata)
{
    struct span bytes;
    TRY(file_read(arena, path, tuf_roles[role].max_bytes, &bytes));
    const struct problem problem = tuf_parse(arena, role, bytes, metadata);
    return problem.code ? problem_of(problem.code, "%s: %s", path, problem.detail) : NO_PROBLEM;
}

struct problem trust_load(struct arena *arena, const char *folder, struct trust *trust)
{
    *trust = (struct trust){arena, folder};
    struct tuf_metadata *root = &trust->roles[TUF_ROOT];
    TRY(trust_read_file(arena, path_of(trust, TUF_ROOT), TUF_ROOT, root));
    TRY(tuf_check_signatures(root, root));
    for (enum tuf_role role = TUF_TARGETS; role < TUF_ROLES; role++) {
        struct tuf_metadata saved;
        if (!trust_read_file(arena, path_of(trust, role), role, &saved).code &&
            !tuf_check_signatures(root, &saved).code)
            trust->roles[role] = saved;
    }
    return NO_PROBLEM;
}

struct problem trust_fetch(struct http_client *client, struct arena *arena, enum tuf_role role,
                           int64_t version, struct tuf_metadata *metadata)
{
    const char *number = version ? arena_format(arena, "%" PRId64 ".", version) : "";
    const char *name = arena_format(arena, "%s%s.json", number, tuf_roles[role].name);
    const struct transfer transfer = {.path = arena_format(arena, "/updates/metadata/%s", name),
                                      .description = name,
                                      .max_reply = (int64_t)tuf_roles[role].max_bytes};
    struct span bytes;
    TRY(http_client_call(client, transfer, arena, &bytes));
    return tuf_parse(arena, role, bytes, metadata);
}

bool trust_is_absent(const struct problem *problem)
{
    return problem->code == PROBLEM_NOT_FOUND || problem->code == PROBLEM_DENIED;
}

struct problem trust_fetch_next_root(struct http_client *client, struct arena *arena,
                                     const struct tuf_metadata *root, struct tuf_metadata *next)
{
    *next = (struct tuf_metadata){0};
    if (root->version >= TUF_MAX_ROOTS)
        return NO_PROBLEM;
    const struct problem problem = trust_fetch(client, arena, TUF_ROOT, root->version + 1, next);
    if (trust_is_absent(&problem))
        return NO_PROBLEM;
    return problem.code ? problem : tuf_check_succession(root, next);
}

static bool changes_keys(const struct trust *trust, const struct tuf_metadata *next,
                         enum tuf_role role)
{
    return !tuf_same_keys(&trust->roles[TUF_ROOT].role_keys[role], &next->role_keys[role]);
}

/* Makes `next` the trusted root. Saved metadata that it does not vouch for is deleted. So is all of
 * it when a key of the server is replaced: whoever stole that key may have signed or referred to a
 * very high version, which would block all honest ones. */
static struct problem adopt_root(struct trust *trust, const struct tuf_metadata *next)
{
    const bool server_keys_changed =
        changes_keys(trust, next, TUF_SNAPSHOT) || changes_keys(trust, next, TUF_TIMESTAMP);
    for (enum tuf_role role = TUF_TARGETS; role < TUF_ROLES; role++)
        if (server_keys_changed || changes_keys(trust, next, role) ||
            tuf_check_signatures(next, &trust->roles[role]).code) {
            TRY(file_remove(path_of(trust, role)));
            trust->roles[role] = (struct tuf_metadata){0};
        }
    trust->roles[TUF_ROOT] = *next;
    return file_replace(path_of(trust, TUF_ROOT), next->bytes, 0644);
}

static struct problem refresh_root(struct trust *trust, struct http_client *client, int64_t wall)
{
    for (;;) {
        struct tuf_metadata next;
        TRY(trust_fetch_next_root(client, trust->arena, &trust->roles[TUF_ROOT], &next));
        if (!next.version)
            return tuf_check_fresh(&trust->roles[TUF_ROOT], wall, OUR_CLOCK);
        TRY(adopt_root(trust, &next));
    }
}

/* Gets the role's current metadata, which `parent` must name. The timestamp has no parent, so
 * `parent` is NULL for it. */
static struct problem refresh_role(const struct trust *trust, struct http_client *client,
                                   enum tuf_role role, const struct tuf_metadata *parent,
                                   struct tuf_metadata *latest)
{
    const struct tuf_metadata *saved = &trust->roles[role];
    const char *name = tuf_roles[role].name;
    if (parent && tuf_refers_to(parent, saved->version, saved->bytes)) {
        *latest = *saved;
        return NO_PROBLEM;
    }
    TRY(trust_fetch(client, trust->arena, role, parent ? parent->next_version : 0, latest));
    TRY(tuf_check_signatures(&trust->roles[TUF_ROOT], latest));
    if (parent && !tuf_refers_to(parent, latest->version, latest->bytes))
        return problem_of(PROBLEM_FORBIDDEN,
                          "the metadata is mixed: the %s has another version or hash than the one "
                          "that the %s names",
                          name, tuf_roles[parent->role].name);
    /* A timestamp whose version has not risen is not new, whatever it says. */
    if (!parent && latest->version == saved->version)
        *latest = *saved;
    if (latest->version < saved->version || latest->next_version < saved->next_version)
        return problem_of(PROBLEM_FORBIDDEN,
                          "the %s metadata is older than what this install has already seen", name);
    return NO_PROBLEM;
}

struct problem trust_refresh(struct trust *trust, struct http_client *client, int64_t wall)
{
    TRY(refresh_root(trust, client, wall));
    for (enum tuf_role role = TUF_TIMESTAMP; role > TUF_ROOT; role--) {
        struct tuf_metadata latest;
        TRY(refresh_role(trust, client, role,
                         role == TUF_TIMESTAMP ? NULL : &trust->roles[role + 1], &latest));
        TRY(tuf_check_fresh(&latest, wall, OUR_CLOCK));
        if (latest.bytes.data != trust->roles[role].bytes.data)
            TRY(file_replace(path_of(trust, role), latest.bytes, 0644));
        trust->roles[role] = latest;
    }
    return NO_PROBLEM;
}

struct problem trust_fetch_manifest(struct http_client *client, struct arena *arena,
                                    const struct tuf_target *target, struct span *bytes)
{
    const int64_t size = MIN(target->manifest.size, MANIFEST_MAX_BYTES);
    const char *prefix = arena_format(arena, "%s.", digest_text(arena, &target->manifest.digest));
    const struct transfer transfer = {
        .path = arena_format(arena, "/updates/targets/%s%s",
                             release_id_target(arena, &target->id, prefix),
                             size >= BLOCK_MIN_COMPRESSED_MANIFEST ? "?compression=zstd" : ""),
        .description = "the manifest",
        .max_reply = size};
    TRY(http_client_call(client, transfer, arena, bytes));
    /* A server that ignores the query sends the plain manifest, which has the signed size. */
    if ((int64_t)bytes->length < size) {
        char *plain = arena_alloc(arena, (size_t)size + 1, 1);
        if (block_decompress(*bytes, plain, (size_t)size))
            *bytes = (struct span){plain, (size_t)size};
    }
    const struct content content = content_of_bytes(*bytes);
    if (content_equal(&content, &target->manifest))
        return NO_PROBLEM;
    return problem_of(PROBLEM_FORBIDDEN,
                      "the manifest of %s for %s was changed: its hash is not the signed one",
                      RELEASE_ID_ARGUMENTS(target->id));
}
