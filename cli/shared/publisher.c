#include "cli/shared/publisher.h"

#include "base/os/file.h"
#include "cli/shared/remote.h"
#include "client/net/trust.h"

#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    RETRIES = 3,
    MAX_REPLY_BYTES = 128 * 1024 * 1024,
};

int publisher_run(const void *options, struct problem (*work)(struct publisher *publisher))
{
    struct publisher publisher = {
        .options = options, .wall = clock_now(&system_clock).wall, .lock = -1};
    publisher.keystore = (struct keystore){&publisher.arena, publisher.options->keys};
    struct problem problem = remote_open(publisher.options->server, RETRIES, &publisher.client);
    if (!problem.code)
        problem = work(&publisher);
    if (publisher.lock >= 0)
        close(publisher.lock);
    keystore_close(&publisher.keystore);
    http_client_close(publisher.client);
    arena_free(&publisher.arena);
    return options_report(remote_explain(problem, "a publisher or admin token"));
}

struct problem publisher_call(struct publisher *publisher, const char *method, const char *path,
                              json_t *body, const char *(*read)(json_t *reply, void *context),
                              void *context)
{
    struct arena arena = {0};
    const struct transfer transfer = {.method = method,
                                      .path = path,
                                      .body =
                                          body ? document_write(&arena, body) : (struct span){0},
                                      .max_reply = MAX_REPLY_BYTES};
    struct span reply;
    struct problem problem = http_client_call(publisher->client, transfer, &arena, &reply);
    if (!problem.code && read)
        problem = document_read(reply, "the server's reply", read, context);
    arena_free(&arena);
    return problem;
}

static bool read_key(const json_t *reply, size_t index, struct tuf_key *key)
{
    const char *text = json_string_value(json_array_get(json_object_get(reply, "keys"), index));
    return text && hex_parse(span_of(text), key->bytes, sizeof key->bytes);
}

static const char *read_new_key(json_t *reply, void *key)
{
    return read_key(reply, 0, key) ? NULL : "holds no key";
}

struct problem publisher_new_server_key(struct publisher *publisher, struct tuf_metadata *root,
                                        enum tuf_role role)
{
    root->role_keys[role] = (struct tuf_role_keys){.count = 1, .threshold = 1};
    return publisher_call(publisher, "POST", "/api/v1/releases/keys", NULL, read_new_key,
                          root->role_keys[role].keys);
}

static const char *read_server_keys(json_t *reply, void *context)
{
    struct publisher *publisher = context;
    bool snapshot = false;
    bool timestamp = false;
    struct tuf_key key;
    for (size_t index = 0; read_key(reply, index, &key); index++) {
        snapshot |= tuf_has_key(&publisher->root.role_keys[TUF_SNAPSHOT], &key);
        timestamp |= tuf_has_key(&publisher->root.role_keys[TUF_TIMESTAMP], &key);
    }
    publisher->server_has_online_keys = snapshot && timestamp;
    return NULL;
}

const char *publisher_path(struct publisher *publisher, const char *name)
{
    return arena_format(&publisher->arena, "%s/%s", publisher->options->keys, name);
}

static const char *root_path(struct publisher *publisher, size_t version)
{
    return publisher_path(publisher,
                          arena_format(&publisher->arena, "roots/%zu.root.json", version));
}

struct problem publisher_lock(struct publisher *publisher)
{
    return publisher->lock < 0 ? file_lock(publisher->options->keys, LOCK_EX, &publisher->lock)
                               : NO_PROBLEM;
}

void publisher_add_root(struct publisher *publisher, const struct tuf_metadata *root)
{
    *ARENA_PUSH(&publisher->arena, publisher->roots) = *root;
    publisher->root = *root;
}

static struct problem read_folder(struct publisher *publisher)
{
    if (access(root_path(publisher, 1), F_OK) != 0)
        return problem_of(PROBLEM_NOT_FOUND,
                          "%s is not a key folder. \"muster keys init\" makes one",
                          publisher->options->keys);
    TRY(publisher_lock(publisher));
    for (const char *path;
         access(path = root_path(publisher, publisher->roots.count + 1), F_OK) == 0;) {
        struct tuf_metadata root;
        TRY(trust_read_file(&publisher->arena, path, TUF_ROOT, &root));
        TRY(tuf_check_succession(&publisher->root, &root));
        publisher_add_root(publisher, &root);
    }
    const struct problem problem =
        trust_read_file(&publisher->arena, publisher_path(publisher, "unconfirmed.json"),
                        TUF_TARGETS, &publisher->unconfirmed);
    if (problem.code != PROBLEM_NOT_FOUND)
        TRY(problem);
    return trust_read_file(&publisher->arena, publisher_path(publisher, "targets.json"),
                           TUF_TARGETS, &publisher->saved_targets);
}

static struct problem read_server_roots(struct publisher *publisher)
{
    struct tuf_metadata latest = {0};
    const struct problem problem =
        trust_fetch(publisher->client, &publisher->arena, TUF_ROOT, 0, &latest);
    if (problem.code != PROBLEM_NOT_FOUND)
        TRY(problem);
    while (publisher->root.version < latest.version) {
        struct tuf_metadata next;
        if (trust_fetch_next_root(publisher->client, &publisher->arena, &publisher->root, &next)
                .code ||
            !next.version)
            break;
        publisher_add_root(publisher, &next);
    }
    publisher->server_is_behind = latest.version < publisher->root.version;
    if (!latest.version || ((size_t)latest.version <= publisher->roots.count &&
                            tuf_same(&latest, &publisher->roots.items[latest.version - 1])))
        return NO_PROBLEM;
    return problem_of(PROBLEM_FORBIDDEN,
                      "%s holds the wrong keys for %s: the server's root is not signed with them",
                      publisher->options->keys, http_client_server(publisher->client));
}

/* The server's targets are verified before they are adopted. Otherwise whoever took over the server
 * could add a release, and the next command would sign it. */
static struct problem read_server_targets(struct publisher *publisher)
{
    publisher->targets = publisher->saved_targets;
    if (publisher->server_is_behind)
        return NO_PROBLEM;
    struct tuf_metadata on_server;
    TRY(trust_fetch(publisher->client, &publisher->arena, TUF_TARGETS, 0, &on_server));
    TRY(tuf_check_signatures(&publisher->root, &on_server));
    publisher->server_is_behind = on_server.version < publisher->saved_targets.version;
    if (publisher->server_is_behind)
        return NO_PROBLEM;
    publisher->targets = on_server;
    /* If the targets key was replaced since the folder's list was signed, the new key may have
     * dropped releases on purpose. */
    if (tuf_check_signatures(&publisher->root, &publisher->saved_targets).code)
        return NO_PROBLEM;
    TRY(tuf_check_recalls_kept(&publisher->saved_targets, &on_server));
    return tuf_check_kept(&publisher->saved_targets, &on_server);
}

struct problem publisher_load(struct publisher *publisher)
{
    TRY(read_folder(publisher));
    TRY(read_server_roots(publisher));
    TRY(publisher_call(publisher, NULL, "/api/v1/releases/keys", NULL, read_server_keys,
                       publisher));
    return read_server_targets(publisher);
}

struct problem publisher_load_for_signing(struct publisher *publisher, struct tuf_signer *signer)
{
    TRY(publisher_load(publisher));
    if (publisher->server_is_behind)
        return problem_of(PROBLEM_FORBIDDEN,
                          "the server's metadata is older than that in %s. If this is the right "
                          "server, restored from a backup, run \"muster keys renew\"",
                          publisher->options->keys);
    return keystore_unlock(&publisher->keystore, &publisher->root, TUF_TARGETS, signer);
}

void publisher_sign_targets(struct publisher *publisher, const struct tuf_signer *signer)
{
    /* Skip past an unconfirmed version too, so that two different lists never share a version. */
    publisher->targets.role = TUF_TARGETS;
    publisher->targets.version =
        MAX(publisher->targets.version, publisher->unconfirmed.version) + 1;
    tuf_sign(&publisher->arena, &publisher->targets, publisher->wall, signer, 1);
}

struct problem publisher_save_metadata(struct publisher *publisher)
{
    TRY(file_replace(publisher_path(publisher, "targets.json"), publisher->targets.bytes, 0644));
    TRY(file_make_folder(publisher_path(publisher, "roots"), 0755));
    for (size_t i = 0; i < publisher->roots.count; i++)
        if (access(root_path(publisher, i + 1), F_OK) != 0)
            TRY(file_replace(root_path(publisher, i + 1), publisher->roots.items[i].bytes, 0644));
    return NO_PROBLEM;
}

struct problem publisher_save_confirmed(struct publisher *publisher)
{
    TRY(publisher_save_metadata(publisher));
    TRY(file_replace(publisher_path(publisher, "root.json"), publisher->root.bytes, 0644));
    return file_remove(publisher_path(publisher, "unconfirmed.json"));
}

struct problem publisher_send_metadata(struct publisher *publisher, int64_t percent, bool restoring)
{
    TRY(file_replace(publisher_path(publisher, "unconfirmed.json"), publisher->targets.bytes,
                     0644));
    json_t *roots = json_array();
    for (size_t i = 0; i < publisher->roots.count; i++)
        json_array_append_new(roots, json_string(publisher->roots.items[i].bytes.data));
    json_t *body =
        json_pack("{so ss so* sb}", "roots", roots, "targets", publisher->targets.bytes.data,
                  "percent", percent < 0 ? NULL : json_integer(percent), "restoring", restoring);
    TRY(publisher_call(publisher, "POST", "/api/v1/releases/metadata", body, NULL, NULL));
    return publisher_save_confirmed(publisher);
}
