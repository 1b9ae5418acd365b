/* `muster keys`: creates, rotates and renews the keys and the metadata that sign releases. */
#include "base/os/file.h"
#include "base/text/timestamp.h"
#include "cli/commands.h"
#include "cli/shared/publisher.h"
#include "client/net/trust.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

/* `renew` signs a new root only if the current one expires within this time. So it usually does not
 * need the root key. */
#define ROOT_RENEWED_WITHIN (3 * 365 * DAY)

static void print_expiry(struct publisher *publisher)
{
    char root[TIMESTAMP_SIZE];
    char targets[TIMESTAMP_SIZE];
    printf("Root %" PRId64 " is valid until %.10s, and the list of releases until %.10s.\n",
           publisher->root.version, timestamp_format(publisher->root.expires, root),
           timestamp_format(publisher->targets.expires, targets));
}

/* Signs the next root, with new keys for the `replaced` roles, and then the targets. */
static struct problem sign_new_root(struct publisher *publisher, const bool replaced[TUF_ROLES])
{
    struct tuf_signer root_signers[2];
    struct tuf_signer targets_signer;
    size_t count = 0;
    struct tuf_metadata root = publisher->root;
    if (root.version)
        TRY(keystore_unlock(&publisher->keystore, &root, TUF_ROOT, &root_signers[count++]));
    if (!replaced[TUF_TARGETS])
        TRY(keystore_unlock(&publisher->keystore, &root, TUF_TARGETS, &targets_signer));
    for (enum tuf_role role = TUF_SNAPSHOT; role <= TUF_TIMESTAMP; role++)
        if (replaced[role] || !publisher->server_has_online_keys)
            TRY(publisher_new_server_key(publisher, &root, role));
    if (replaced[TUF_ROOT])
        TRY(keystore_create_keys(&publisher->keystore, &root, TUF_ROOT, &root_signers[count++]));
    if (replaced[TUF_TARGETS])
        TRY(keystore_create_keys(&publisher->keystore, &root, TUF_TARGETS, &targets_signer));
    root.version++;
    tuf_sign(&publisher->arena, &root, publisher->wall, root_signers, count);
    publisher_add_root(publisher, &root);
    publisher_sign_targets(publisher, &targets_signer);
    return NO_PROBLEM;
}

static const char *report_lost_releases(json_t *reply, void *context)
{
    const struct publisher *publisher = context;
    const size_t listed = json_array_size(json_object_get(reply, "releases"));
    if (listed < publisher->targets.targets.count && json_is_null(json_object_get(reply, "next")))
        printf("The server lacks the files of %zu signed releases. Publish each again as it was.\n",
               publisher->targets.targets.count - listed);
    return NULL;
}

static struct problem renew(struct publisher *publisher)
{
    TRY(publisher_load(publisher));
    if (publisher->server_has_online_keys &&
        publisher->root.expires - publisher->wall > ROOT_RENEWED_WITHIN) {
        struct tuf_signer signer;
        TRY(keystore_unlock(&publisher->keystore, &publisher->root, TUF_TARGETS, &signer));
        publisher_sign_targets(publisher, &signer);
    } else {
        TRY(sign_new_root(publisher, (bool[TUF_ROLES]){0}));
    }
    TRY(publisher_send_metadata(publisher, -1, true));
    print_expiry(publisher);
    return publisher_call(publisher, NULL, "/api/v1/releases?limit=1000", NULL,
                          report_lost_releases, publisher);
}

static struct problem make_first_keys(struct publisher *publisher)
{
    struct tuf_metadata on_server;
    TRY(publisher_call(publisher, NULL, "/api/v1/releases/keys", NULL, NULL, NULL));
    const struct problem problem =
        trust_fetch(publisher->client, &publisher->arena, TUF_ROOT, 0, &on_server);
    if (!problem.code)
        return problem_of(PROBLEM_ALREADY_EXISTS,
                          "%s already has keys, which only their own folder can replace, with "
                          "\"muster keys rotate\"",
                          http_client_server(publisher->client));
    if (problem.code != PROBLEM_NOT_FOUND)
        return problem;
    TRY(keystore_choose_passphrase(&publisher->keystore));
    TRY(file_make_folder(publisher->options->keys, 0700));
    TRY(publisher_lock(publisher));
    TRY(sign_new_root(publisher, (bool[TUF_ROLES]){true, true, true, true}));
    /* Save before sending. If the server accepted a root that this folder then lacked, nobody could
     * ever publish to it again. */
    TRY(publisher_save_metadata(publisher));
    TRY(publisher_send_metadata(publisher, -1, false));
    print_expiry(publisher);
    keystore_print_advice(&publisher->keystore, &publisher->root, true);
    return NO_PROBLEM;
}

static struct problem init(struct publisher *publisher)
{
    const char *root = publisher_path(publisher, "root.json");
    if (access(root, F_OK) == 0)
        return problem_of(PROBLEM_ALREADY_EXISTS,
                          "%s already holds keys. \"muster keys renew\" hands them to a new server",
                          publisher->options->keys);
    const bool interrupted = access(publisher_path(publisher, "roots/1.root.json"), F_OK) == 0;
    TRY(interrupted ? renew(publisher) : make_first_keys(publisher));
    printf("Ship %s with the game, and back up %s.\n", root, publisher->options->keys);
    return NO_PROBLEM;
}

static struct problem parse_roles(const struct option_list *names, bool replaced[TUF_ROLES])
{
    for (enum tuf_role role = 0; role < TUF_ROLES; role++)
        replaced[role] = !names->count;
    for (size_t i = 0; i < names->count; i++) {
        const struct span name = span_of(names->items[i]);
        bool known = false;
        for (enum tuf_role role = 0; role < TUF_ROLES; role++)
            if (span_is(name, tuf_roles[role].name) || span_is(name, "all") ||
                (span_is(name, "server") && role >= TUF_SNAPSHOT))
                replaced[role] = known = true;
        if (!known)
            return problem_of(
                PROBLEM_INVALID_FIELD,
                "--role must be root, targets, snapshot, timestamp or server, not \"%.60s\"",
                name.data);
    }
    return NO_PROBLEM;
}

/* A recall is final, so it stays even if the key that signed it was stolen. */
static void drop_foreign_releases(struct publisher *publisher)
{
    const struct tuf_metadata *saved = &publisher->saved_targets;
    for (size_t i = 0; i < saved->targets.count; i++) {
        struct tuf_target *target = &saved->targets.items[i];
        const struct tuf_target *current = tuf_find_target(&publisher->targets, &target->id);
        if (current && current->recalled && !target->recalled) {
            target->recalled = true;
            target->fallback = current->fallback;
            printf("%s for %s was recalled with another copy of the key, and stays recalled.\n",
                   RELEASE_ID_ARGUMENTS(target->id));
        }
    }
    publisher->targets.targets = saved->targets;
}

/* The targets key may be replaced because it was stolen. So if the server lists releases or tracks
 * that this folder did not sign, the new key signs them only with --others keep. */
static struct problem resolve_foreign_releases(struct publisher *publisher)
{
    const struct span choice =
        span_of(publisher->options->others ? publisher->options->others : "");
    for (size_t i = 0; i < publisher->targets.targets.count && !span_is(choice, "keep"); i++) {
        const struct tuf_target *target = &publisher->targets.targets.items[i];
        const struct tuf_target *saved = tuf_find_target(&publisher->saved_targets, &target->id);
        if (saved && saved->tracks.count == target->tracks.count)
            continue;
        if (!span_is(choice, "drop"))
            return problem_of(
                PROBLEM_FORBIDDEN,
                "%s for %s was published or promoted with another copy of the targets "
                "key. See \"muster release list\", and add --others keep or --others drop",
                RELEASE_ID_ARGUMENTS(target->id));
        drop_foreign_releases(publisher);
        break;
    }
    return NO_PROBLEM;
}

static struct problem rotate(struct publisher *publisher)
{
    bool replaced[TUF_ROLES];
    TRY(parse_roles(&publisher->options->roles, replaced));
    const char *others = publisher->options->others;
    if (others && !span_is(span_of(others), "keep") && !span_is(span_of(others), "drop"))
        return problem_of(PROBLEM_INVALID_FIELD, "--others must be keep or drop, not \"%.60s\"",
                          others);
    TRY(publisher_load(publisher));
    if (replaced[TUF_TARGETS])
        TRY(resolve_foreign_releases(publisher));
    TRY(sign_new_root(publisher, replaced));
    TRY(publisher_send_metadata(publisher, -1, true));
    for (size_t i = 0; i < publisher->roots.count; i++)
        keystore_delete_replaced(&publisher->keystore, &publisher->roots.items[i],
                                 &publisher->root);
    printf("New keys:");
    for (enum tuf_role role = 0; role < TUF_ROLES; role++)
        if (replaced[role])
            printf(" %s", tuf_roles[role].name);
    printf(". Installed games follow by themselves.\n");
    print_expiry(publisher);
    if (replaced[TUF_ROOT] || replaced[TUF_TARGETS])
        keystore_print_advice(&publisher->keystore, &publisher->root, replaced[TUF_ROOT]);
    return NO_PROBLEM;
}

static int run_init(const void *options)
{
    return publisher_run(options, init);
}

static int run_rotate(const void *options)
{
    return publisher_run(options, rotate);
}

static int run_renew(const void *options)
{
    return publisher_run(options, renew);
}

static const struct option_row common_options[] = {{KEYS_OPTION}, {SERVER_OPTION}, {0}};

static const struct command init_command = {
    .name = "init",
    .summary = "Make the keys that sign releases, and the root.json that ships with the game",
    .options = common_options,
    .size = sizeof(struct publisher_options),
    .examples = "  muster keys init --keys keys --server https://game.example\n",
    .run = run_init,
};

static const struct command rotate_command = {
    .name = "rotate",
    .summary = "Replace keys. Installed games follow by themselves",
    .options =
        (const struct option_row[]){
            {KEYS_OPTION},
            {SERVER_OPTION},
            {"--role", "ROLE", PUBLISHER_AT(roles), OPTION_REPEATS,
             "root, targets, snapshot, timestamp, or server for those two (default: all)"},
            {"--others", "keep|drop", PUBLISHER_AT(others), 0,
             "What becomes of releases that another copy of the targets key has signed"},
            {0},
        },
    .size = sizeof(struct publisher_options),
    .examples = "  muster keys rotate --keys keys --server https://game.example\n"
                "  muster keys rotate --role server --keys keys --server https://game.example\n",
    .run = run_rotate,
};

static const struct command renew_command = {
    .name = "renew",
    .summary = "Sign again before the metadata expires, or after the server was restored",
    .options = common_options,
    .size = sizeof(struct publisher_options),
    .examples = "  muster keys renew --keys keys --server https://game.example\n",
    .run = run_renew,
};

const struct command keys_command = {
    .name = "keys",
    .summary = "Make, replace and renew the keys that sign releases",
    .commands =
        (const struct command *const[]){&init_command, &rotate_command, &renew_command, NULL},
};
