/* What `muster keys` and `muster release` work with: the server, and the key folder.
 *
 *     root.json            the latest root, to ship with the game
 *     roots/N.root.json    every root
 *     targets.json         the last list of releases that the server is known to have taken
 *     unconfirmed.json     a list that was sent, until the command that sent it has finished
 *     *.key                the private keys */
#pragma once

#include "base/terminal/options.h"
#include "cli/publisher/keystore.h"
#include "client/net/http_client.h"
#include "formats/json/document.h"

/* One struct for all of these commands. */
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
    int64_t wall;
    struct http_client *client;
    struct keystore keystore;
    int lock;

    /* From publisher_read(). */
    ARRAY_OF(struct tuf_metadata) roots;
    struct tuf_metadata root;        /* the latest */
    struct tuf_metadata own_targets; /* the folder's */
    struct tuf_metadata unconfirmed; /* with version 0 where there is none */
    struct tuf_metadata targets;     /* the newest that can be trusted, to change and sign */
    bool server_is_behind;
    bool server_has_its_keys;
};

/* Runs `work` at a desk with the server open, and gives the exit status. */
int publisher_run(const void *options, struct problem (*work)(struct publisher *publisher));

/* Calls the server with a JSON body, which may be NULL and is freed. `read` may be NULL. */
struct problem publisher_call(struct publisher *publisher, const char *method, const char *path,
                              json_t *body, const char *(*read)(json_t *reply, void *context),
                              void *context);

/* Has the server make a key for the snapshot or the timestamp role of `root`. */
struct problem publisher_new_server_key(struct publisher *publisher, struct tuf_metadata *root,
                                        enum tuf_role role);

/* Keeps other commands out of the key folder. */
struct problem publisher_lock(struct publisher *publisher);
const char *publisher_path(struct publisher *publisher, const char *name);

/* Locks and reads the key folder, and checks the token. Takes the server's newer roots and targets
 * only where the folder's own root vouches for them, and they keep all of its own releases. */
struct problem publisher_read(struct publisher *publisher);

/* The same, and refuses a server that is behind. Unlocks the targets key. */
struct problem publisher_read_to_publish(struct publisher *publisher, struct tuf_signer *signer);

/* Makes a signed root the latest. */
void publisher_add_root(struct publisher *publisher, const struct tuf_metadata *root);

/* Gives `targets` the next version, and signs it. */
void publisher_sign_targets(struct publisher *publisher, const struct tuf_signer *signer);

/* Hands the roots and the targets to the server, and then keeps them. A `percent` below 0 leaves
 * the rollout to the server. */
struct problem publisher_hand_over(struct publisher *publisher, int64_t percent, bool restoring);

/* Writes the roots and the targets to the key folder. */
struct problem publisher_keep(struct publisher *publisher);

/* The same, once the server has them: also writes root.json. */
struct problem publisher_confirm(struct publisher *publisher);
