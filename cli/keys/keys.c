#include "base/os/file.h"
#include "base/text/timestamp.h"
#include "cli/commands.h"
#include "cli/publisher/publisher.h"
#include "client/net/trust.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

/* Renewing leaves a root alone that has longer to live, so that it needs no root key. */
#define ROOT_RENEWED_WITHIN (3 * 365 * DAY)

static void print_state(struct desk *desk)
{
    char root[TIMESTAMP_SIZE];
    char targets[TIMESTAMP_SIZE];
    printf("Root %" PRId64 " is valid until %.10s, and the list of releases until %.10s.\n",
           desk->root.version, timestamp_format(desk->root.expires, root),
           timestamp_format(desk->targets.expires, targets));
}

/* Signs the next root, with new keys for the `replaced` roles, and then the targets. */
static struct problem sign_anew(struct desk *desk, const bool replaced[TUF_ROLES])
{
    struct tuf_signer root_signers[2];
    struct tuf_signer targets_signer;
    size_t count = 0;
    struct tuf_metadata root = desk->root;
    if (root.version)
        TRY(vault_unlock(&desk->vault, &root, TUF_ROOT, &root_signers[count++]));
    if (!replaced[TUF_TARGETS])
        TRY(vault_unlock(&desk->vault, &root, TUF_TARGETS, &targets_signer));
    for (enum tuf_role role = TUF_SNAPSHOT; role <= TUF_TIMESTAMP; role++)
        if (replaced[role] || !desk->server_has_its_keys)
            TRY(desk_new_server_key(desk, &root, role));
    if (replaced[TUF_ROOT])
        TRY(vault_make_keys(&desk->vault, &root, TUF_ROOT, &root_signers[count++]));
    if (replaced[TUF_TARGETS])
        TRY(vault_make_keys(&desk->vault, &root, TUF_TARGETS, &targets_signer));
    root.version++;
    tuf_sign(&desk->arena, &root, desk->wall, root_signers, count);
    desk_add_root(desk, &root);
    desk_sign_targets(desk, &targets_signer);
    return NO_PROBLEM;
}

static const char *count_lost(json_t *reply, void *context)
{
    const struct desk *desk = context;
    const size_t listed = json_array_size(json_object_get(reply, "releases"));
    if (listed < desk->targets.targets.count && json_is_null(json_object_get(reply, "next")))
        printf("The server lacks the files of %zu signed releases. Publish each again as it was.\n",
               desk->targets.targets.count - listed);
    return NULL;
}

static struct problem renew(struct desk *desk)
{
    TRY(desk_read(desk));
    if (desk->server_has_its_keys && desk->root.expires - desk->wall > ROOT_RENEWED_WITHIN) {
        struct tuf_signer signer;
        TRY(vault_unlock(&desk->vault, &desk->root, TUF_TARGETS, &signer));
        desk_sign_targets(desk, &signer);
    } else {
        TRY(sign_anew(desk, (bool[TUF_ROLES]){0}));
    }
    TRY(desk_hand_over(desk, -1, true));
    print_state(desk);
    return desk_call(desk, NULL, "/api/v1/releases?limit=1000", NULL, count_lost, desk);
}

static struct problem make_first_keys(struct desk *desk)
{
    struct tuf_metadata theirs;
    TRY(desk_call(desk, NULL, "/api/v1/releases/keys", NULL, NULL, NULL));
    const struct problem problem = trust_fetch(desk->web, &desk->arena, TUF_ROOT, 0, &theirs);
    if (!problem.code)
        return problem_of(PROBLEM_ALREADY_EXISTS,
                          "%s already has keys, which only their own folder can replace, with "
                          "\"muster keys rotate\"",
                          web_server(desk->web));
    if (problem.code != PROBLEM_NOT_FOUND)
        return problem;
    TRY(vault_choose_passphrase(&desk->vault));
    TRY(file_make_folder(desk->options->keys, 0700));
    TRY(desk_lock(desk));
    TRY(sign_anew(desk, (bool[TUF_ROLES]){true, true, true, true}));
    /* Kept first: a server that took a root which this folder lacks could never be reached again.
     */
    TRY(desk_keep(desk));
    TRY(desk_hand_over(desk, -1, false));
    print_state(desk);
    vault_advise(&desk->vault, &desk->root, true);
    return NO_PROBLEM;
}

static struct problem init(struct desk *desk)
{
    const char *root = desk_path(desk, "root.json");
    if (access(root, F_OK) == 0)
        return problem_of(PROBLEM_ALREADY_EXISTS,
                          "%s already holds keys. \"muster keys renew\" hands them to a new server",
                          desk->options->keys);
    const bool interrupted = access(desk_path(desk, "roots/1.root.json"), F_OK) == 0;
    TRY(interrupted ? renew(desk) : make_first_keys(desk));
    printf("Ship %s with the game, and back up %s.\n", root, desk->options->keys);
    return NO_PROBLEM;
}

static struct problem read_roles(const struct option_list *names, bool replaced[TUF_ROLES])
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

/* A key is replaced because it may be stolen, so the new one signs only what the admin owns to. */
static struct problem settle_others(struct desk *desk)
{
    const struct span choice = span_of(desk->options->others ? desk->options->others : "");
    for (size_t i = 0; i < desk->targets.targets.count && !span_is(choice, "keep"); i++) {
        const struct tuf_target *target = &desk->targets.targets.items[i];
        const struct tuf_target *own = tuf_find_target(&desk->own_targets, &target->id);
        if (own && own->tracks.count == target->tracks.count)
            continue;
        if (!span_is(choice, "drop"))
            return problem_of(
                PROBLEM_FORBIDDEN,
                "%s for %s was published or promoted with another copy of the targets "
                "key. See \"muster release list\", and add --others keep or --others drop",
                RELEASE_ID_ARGUMENTS(target->id));
        desk->targets.targets = desk->own_targets.targets;
        break;
    }
    return NO_PROBLEM;
}

static struct problem rotate(struct desk *desk)
{
    bool replaced[TUF_ROLES];
    TRY(read_roles(&desk->options->roles, replaced));
    const char *others = desk->options->others;
    if (others && !span_is(span_of(others), "keep") && !span_is(span_of(others), "drop"))
        return problem_of(PROBLEM_INVALID_FIELD, "--others must be keep or drop, not \"%.60s\"",
                          others);
    TRY(desk_read(desk));
    if (replaced[TUF_TARGETS])
        TRY(settle_others(desk));
    TRY(sign_anew(desk, replaced));
    TRY(desk_hand_over(desk, -1, true));
    for (size_t i = 0; i < desk->roots.count; i++)
        vault_retire(&desk->vault, &desk->roots.items[i], &desk->root);
    printf("New keys:");
    for (enum tuf_role role = 0; role < TUF_ROLES; role++)
        if (replaced[role])
            printf(" %s", tuf_roles[role].name);
    printf(". Installed games follow by themselves.\n");
    print_state(desk);
    if (replaced[TUF_ROOT] || replaced[TUF_TARGETS])
        vault_advise(&desk->vault, &desk->root, replaced[TUF_ROOT]);
    return NO_PROBLEM;
}

static int run_init(const void *options)
{
    return desk_run(options, init);
}

static int run_rotate(const void *options)
{
    return desk_run(options, rotate);
}

static int run_renew(const void *options)
{
    return desk_run(options, renew);
}

static const struct option_row plain_options[] = {{KEYS_OPTION}, {SERVER_OPTION}, {0}};

static const struct command init_command = {
    .name = "init",
    .summary = "Make the keys that sign releases, and the root.json that ships with the game",
    .options = plain_options,
    .size = sizeof(struct desk_options),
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
            {"--role", "ROLE", DESK_AT(roles), OPTION_REPEATS,
             "root, targets, snapshot, timestamp, or server for those two (default: all)"},
            {"--others", "keep|drop", DESK_AT(others), 0,
             "What becomes of releases that another copy of the targets key has signed"},
            {0},
        },
    .size = sizeof(struct desk_options),
    .examples = "  muster keys rotate --keys keys --server https://game.example\n"
                "  muster keys rotate --role server --keys keys --server https://game.example\n",
    .run = run_rotate,
};

static const struct command renew_command = {
    .name = "renew",
    .summary = "Sign again before the metadata expires, or after the server was restored",
    .options = plain_options,
    .size = sizeof(struct desk_options),
    .examples = "  muster keys renew --keys keys --server https://game.example\n",
    .run = run_renew,
};

const struct command keys_command = {
    .name = "keys",
    .summary = "Make, replace and renew the keys that sign releases",
    .commands =
        (const struct command *const[]){&init_command, &rotate_command, &renew_command, NULL},
};
