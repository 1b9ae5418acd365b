/* The admin's private keys: one file for each in the key folder, sealed with a passphrase from
 * MUSTER_PASSPHRASE or the terminal, or else plain. */
#pragma once

#include "formats/tuf/metadata.h"

struct vault {
    struct arena *arena;
    const char *folder;
    bool asked;
    char passphrase[1024]; /* empty for none */
    bool derived;          /* stretching is slow, so one run uses one salt where it can */
    uint8_t salt[16];
    uint8_t secret[32];
};

/* Finds and unlocks one of the keys that `root` gives to the root or the targets role. */
struct problem vault_unlock(struct vault *vault, const struct tuf_metadata *root,
                            enum tuf_role role, struct tuf_signer *signer);

/* For a new folder: asks twice for a passphrase, where there is a terminal to ask. */
struct problem vault_choose_passphrase(struct vault *vault);

/* Stores new keys for the root or the targets role, and names them in `root`. The root role gets
 * two, of which the second is the spare. `signer` is the first. */
struct problem vault_make_keys(struct vault *vault, struct tuf_metadata *root, enum tuf_role role,
                               struct tuf_signer *signer);

/* Says where the spare root key is, and warns of keys that are stored plain. */
void vault_advise(const struct vault *vault, const struct tuf_metadata *root, bool new_root_keys);

/* Deletes the keys that `earlier` has and `later` has not. */
void vault_retire(const struct vault *vault, const struct tuf_metadata *earlier,
                  const struct tuf_metadata *later);

/* Wipes the passphrase from memory. */
void vault_close(struct vault *vault);
