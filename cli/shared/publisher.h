/* What `muster keys` and `muster release` share: the connection to the server, and the key folder
 * on the publisher's machine.
 *
 * The root and targets keys never leave that folder, so a stolen server cannot sign a release. The
 * server holds only the "online" keys, those of the snapshot and timestamp roles. A command loads
 * the folder and the server's metadata, checks the one against the other, changes and signs the
 * root or the targets, sends them, and then saves them. The key folder holds:
 *
 *     root.json            the latest root, to ship with the game
 *     roots/N.root.json    every root
 *     targets.json         the last list of releases that the server is known to have accepted
 *     unconfirmed.json     a list that was sent, until the command that sent it has finished
 *     *.key                the private keys (keystore.h)
 *
 * A command has one thread. It holds an exclusive flock() on the key folder from publisher_lock()
 * until it ends. Everything is allocated in the publisher's arena. */
#pragma once

#include "base/terminal/options.h"
#include "cli/shared/keystore.h"
#include "client/net/http_client.h"
#include "formats/json/document.h"

/* The options of all `muster keys` and `muster release` commands. Each uses some of them. */
struct publisher_options {
    const char *server;
    const char *keys;
    const char *folder;
    const char *version;
    const char *platform;
    const char *track;
    const char *entry;
    const char *notes;
    const char *percent;
    bool critical;
    const char *launcher;
    const char *name;
    const char *sign;
    const char *fallback;
    const char *keep;
    bool preview;
    struct option_list roles;
    const char *others;
};

#define PUBLISHER_AT(member) offsetof(struct publisher_options, member)
#define SERVER_OPTION \
    "--server", "URL", PUBLISHER_AT(server), OPTION_REQUIRED, \
        "The server. Its token comes from MUSTER_TOKEN"
#define KEYS_OPTION "--keys", "DIR", PUBLISHER_AT(keys), OPTION_REQUIRED, "The key folder"

struct publisher {
    const struct publisher_options *options;
    struct arena arena;
    int64_t wall; /* when the command started */
    struct http_client *client;
    struct keystore keystore;
    int lock; /* the descriptor that locks the key folder, or -1 */

    /* publisher_load() sets the members below. */
    ARRAY_OF(struct tuf_metadata) roots;
    struct tuf_metadata root;          /* the latest */
    struct tuf_metadata saved_targets; /* from targets.json */
    struct tuf_metadata unconfirmed;   /* its version is 0 if there is none */
    struct tuf_metadata targets;       /* the newest that can be trusted, to change and sign */
    bool server_is_behind;             /* its metadata is older than the folder's */
    bool server_has_online_keys;       /* those that `root` names */
};

/* Sets up a publisher for `options`, a struct publisher_options, and runs `work`. Then it frees
 * everything, prints any problem, and returns the exit status. */
int publisher_run(const void *options, struct problem (*work)(struct publisher *publisher));

/* Calls the server, with GET if `method` is NULL. `body` may be NULL, and is freed. `read`, unless
 * NULL, gets the parsed reply, and returns an error message or NULL. */
struct problem publisher_call(struct publisher *publisher, const char *method, const char *path,
                              json_t *body, const char *(*read)(json_t *reply, void *context),
                              void *context);

/* Asks the server for a new key, and makes it the only key of `role` in `root`. The role is the
 * snapshot or the timestamp. */
struct problem publisher_new_server_key(struct publisher *publisher, struct tuf_metadata *root,
                                        enum tuf_role role);

/* Locks the key folder, waiting for any other command that has it. A second call does nothing. */
struct problem publisher_lock(struct publisher *publisher);

/* Returns the path of `name` in the key folder. */
const char *publisher_path(struct publisher *publisher, const char *name);

/* Locks and reads the key folder, and checks the token. It adopts the server's newer roots and
 * targets only if they verify against the folder's own root, and if the targets still list every
 * release that the folder knows. */
struct problem publisher_load(struct publisher *publisher);

/* Calls publisher_load(), fails if the server's metadata is older than the folder's, and unlocks
 * the targets key into `signer`. */
struct problem publisher_load_for_signing(struct publisher *publisher, struct tuf_signer *signer);

/* Appends a signed root to `roots`, and makes it the latest. */
void publisher_add_root(struct publisher *publisher, const struct tuf_metadata *root);

/* Gives `targets` the next version, and signs it. */
void publisher_sign_targets(struct publisher *publisher, const struct tuf_signer *signer);

/* Sends the roots and the targets to the server, and then saves them as confirmed. `percent` is the
 * rollout for newly listed tracks; below 0 the server chooses. `restoring` lets the targets list
 * releases whose files the server lacks. */
struct problem publisher_send_metadata(struct publisher *publisher, int64_t percent,
                                       bool restoring);

/* Writes the roots and the targets to the key folder. */
struct problem publisher_save_metadata(struct publisher *publisher);

/* Call this once the server has accepted the metadata. It saves the roots and the targets, writes
 * root.json, and deletes unconfirmed.json. */
struct problem publisher_save_confirmed(struct publisher *publisher);
