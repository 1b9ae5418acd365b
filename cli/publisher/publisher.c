#include "cli/publisher/publisher.h"

#include "base/os/file.h"
#include "cli/remote.h"
#include "client/net/trust.h"

#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    RETRIES = 3,
    LARGEST_REPLY = 128 * 1024 * 1024,
};

int desk_run(const void *options, struct problem (*work)(struct desk *desk))
{
    struct desk desk = {.options = options, .wall = clock_now(&system_clock).wall, .lock = -1};
    desk.vault = (struct vault){&desk.arena, desk.options->keys};
    struct problem problem = remote_open(desk.options->server, RETRIES, &desk.web);
    if (!problem.code)
        problem = work(&desk);
    if (desk.lock >= 0)
        close(desk.lock);
    vault_close(&desk.vault);
    web_close(desk.web);
    arena_free(&desk.arena);
    return options_report(remote_explain(problem, "a publisher or admin token"));
}

struct problem desk_call(struct desk *desk, const char *method, const char *path, json_t *body,
                         const char *(*read)(json_t *reply, void *context), void *context)
{
    struct arena arena = {0};
    const struct transfer transfer = {.method = method,
                                      .path = path,
                                      .body =
                                          body ? document_write(&arena, body) : (struct span){0},
                                      .most = LARGEST_REPLY};
    struct span reply;
    struct problem problem = web_call(desk->web, transfer, &arena, &reply);
    if (!problem.code && read)
        problem = document_read(reply, "the server's reply", read, context);
    arena_free(&arena);
    return problem;
}

static bool read_key(const json_t *reply, size_t place, struct tuf_key *key)
{
    const char *text = json_string_value(json_array_get(json_object_get(reply, "keys"), place));
    return text && hex_parse(span_of(text), key->bytes, sizeof key->bytes);
}

static const char *read_new_key(json_t *reply, void *key)
{
    return read_key(reply, 0, key) ? NULL : "holds no key";
}

struct problem desk_new_server_key(struct desk *desk, struct tuf_metadata *root, enum tuf_role role)
{
    root->holders[role] = (struct tuf_holders){.count = 1, .threshold = 1};
    return desk_call(desk, "POST", "/api/v1/releases/keys", NULL, read_new_key,
                     root->holders[role].keys);
}

static const char *read_server_keys(json_t *reply, void *context)
{
    struct desk *desk = context;
    bool snapshot = false;
    bool timestamp = false;
    struct tuf_key key;
    for (size_t place = 0; read_key(reply, place, &key); place++) {
        snapshot |= tuf_holds(&desk->root.holders[TUF_SNAPSHOT], &key);
        timestamp |= tuf_holds(&desk->root.holders[TUF_TIMESTAMP], &key);
    }
    desk->server_has_its_keys = snapshot && timestamp;
    return NULL;
}

const char *desk_path(struct desk *desk, const char *name)
{
    return arena_format(&desk->arena, "%s/%s", desk->options->keys, name);
}

static const char *root_path(struct desk *desk, size_t version)
{
    return desk_path(desk, arena_format(&desk->arena, "roots/%zu.root.json", version));
}

struct problem desk_lock(struct desk *desk)
{
    return desk->lock < 0 ? file_lock(desk->options->keys, LOCK_EX, &desk->lock) : NO_PROBLEM;
}

void desk_add_root(struct desk *desk, const struct tuf_metadata *root)
{
    *ARENA_PUSH(&desk->arena, desk->roots) = *root;
    desk->root = *root;
}

static struct problem read_folder(struct desk *desk)
{
    if (access(root_path(desk, 1), F_OK) != 0)
        return problem_of(PROBLEM_NOT_FOUND,
                          "%s is not a key folder. \"muster keys init\" makes one",
                          desk->options->keys);
    TRY(desk_lock(desk));
    for (const char *path; access(path = root_path(desk, desk->roots.count + 1), F_OK) == 0;) {
        struct tuf_metadata root;
        TRY(trust_read(&desk->arena, path, TUF_ROOT, &root));
        TRY(tuf_check_succession(&desk->root, &root));
        desk_add_root(desk, &root);
    }
    const struct problem problem = trust_read(&desk->arena, desk_path(desk, "unconfirmed.json"),
                                              TUF_TARGETS, &desk->unconfirmed);
    if (problem.code != PROBLEM_NOT_FOUND)
        TRY(problem);
    return trust_read(&desk->arena, desk_path(desk, "targets.json"), TUF_TARGETS,
                      &desk->own_targets);
}

static struct problem read_server_roots(struct desk *desk)
{
    struct tuf_metadata latest = {0};
    const struct problem problem = trust_fetch(desk->web, &desk->arena, TUF_ROOT, 0, &latest);
    if (problem.code != PROBLEM_NOT_FOUND)
        TRY(problem);
    while (desk->root.version < latest.version) {
        struct tuf_metadata next;
        if (trust_next_root(desk->web, &desk->arena, &desk->root, &next).code || !next.version)
            break;
        desk_add_root(desk, &next);
    }
    desk->server_is_behind = latest.version < desk->root.version;
    if (!latest.version || ((size_t)latest.version <= desk->roots.count &&
                            tuf_same(&latest, &desk->roots.items[latest.version - 1])))
        return NO_PROBLEM;
    return problem_of(PROBLEM_FORBIDDEN,
                      "%s holds the wrong keys for %s: the server's root is not signed with them",
                      desk->options->keys, web_server(desk->web));
}

/* Were the server's list signed again unchecked, whoever stole the server could add to it. */
static struct problem read_server_targets(struct desk *desk)
{
    desk->targets = desk->own_targets;
    if (desk->server_is_behind)
        return NO_PROBLEM;
    struct tuf_metadata theirs;
    TRY(trust_fetch(desk->web, &desk->arena, TUF_TARGETS, 0, &theirs));
    TRY(tuf_check_signatures(&desk->root, &theirs));
    desk->server_is_behind = theirs.version < desk->own_targets.version;
    if (desk->server_is_behind)
        return NO_PROBLEM;
    desk->targets = theirs;
    /* A key that has replaced the folder's own may disown releases. */
    if (tuf_check_signatures(&desk->root, &desk->own_targets).code)
        return NO_PROBLEM;
    return tuf_check_kept(&desk->own_targets, &theirs);
}

struct problem desk_read(struct desk *desk)
{
    TRY(read_folder(desk));
    TRY(read_server_roots(desk));
    TRY(desk_call(desk, NULL, "/api/v1/releases/keys", NULL, read_server_keys, desk));
    return read_server_targets(desk);
}

struct problem desk_read_to_publish(struct desk *desk, struct tuf_signer *signer)
{
    TRY(desk_read(desk));
    if (desk->server_is_behind)
        return problem_of(PROBLEM_FORBIDDEN,
                          "the server's metadata is older than that in %s. If this is the right "
                          "server, restored from a backup, run \"muster keys renew\"",
                          desk->options->keys);
    return vault_unlock(&desk->vault, &desk->root, TUF_TARGETS, signer);
}

void desk_sign_targets(struct desk *desk, const struct tuf_signer *signer)
{
    /* No two lists get one version, even where the first never arrived. */
    desk->targets.role = TUF_TARGETS;
    desk->targets.version = MAX(desk->targets.version, desk->unconfirmed.version) + 1;
    tuf_sign(&desk->arena, &desk->targets, desk->wall, signer, 1);
}

struct problem desk_keep(struct desk *desk)
{
    TRY(file_replace(desk_path(desk, "targets.json"), desk->targets.bytes, 0644));
    TRY(file_make_folder(desk_path(desk, "roots"), 0755));
    for (size_t i = 0; i < desk->roots.count; i++)
        if (access(root_path(desk, i + 1), F_OK) != 0)
            TRY(file_replace(root_path(desk, i + 1), desk->roots.items[i].bytes, 0644));
    return NO_PROBLEM;
}

struct problem desk_confirm(struct desk *desk)
{
    TRY(desk_keep(desk));
    TRY(file_replace(desk_path(desk, "root.json"), desk->root.bytes, 0644));
    return file_remove(desk_path(desk, "unconfirmed.json"));
}

struct problem desk_hand_over(struct desk *desk, int64_t percent, bool restoring)
{
    TRY(file_replace(desk_path(desk, "unconfirmed.json"), desk->targets.bytes, 0644));
    json_t *roots = json_array();
    for (size_t i = 0; i < desk->roots.count; i++)
        json_array_append_new(roots, json_string(desk->roots.items[i].bytes.data));
    json_t *body =
        json_pack("{so ss so* sb}", "roots", roots, "targets", desk->targets.bytes.data, "percent",
                  percent < 0 ? NULL : json_integer(percent), "restoring", restoring);
    TRY(desk_call(desk, "POST", "/api/v1/releases/metadata", body, NULL, NULL));
    return desk_confirm(desk);
}
