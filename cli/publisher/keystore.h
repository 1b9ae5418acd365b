/* The admin's private keys: one file for each in the key folder, sealed with a passphrase from
 * MUSTER_PASSPHRASE or the terminal, or else plain. */
#pragma once

#include "formats/tuf/metadata.h"

struct keystore {
    struct arena *arena;
    const char *folder;
    bool asked;
    char passphrase[1024]; /* empty for none */
    bool derived;          /* stretching is slow, so one run uses one salt where it can */
    uint8_t salt[16];
    uint8_t secret[32];
};

/* Finds and unlocks one of the keys that `root` gives to the root or the targets role. */
struct problem keystore_unlock(struct keystore *keystore, const struct tuf_metadata *root,
                               enum tuf_role role, struct tuf_signer *signer);

/* For a new folder: asks twice for a passphrase, where there is a terminal to ask. */
struct problem keystore_choose_passphrase(struct keystore *keystore);

/* Stores new keys for the root or the targets role, and names them in `root`. The root role gets
 * two, of which the second is the spare. `signer` is the first. */
struct problem keystore_make_keys(struct keystore *keystore, struct tuf_metadata *root,
                                  enum tuf_role role, struct tuf_signer *signer);

/* Says where the spare root key is, and warns of keys that are stored plain. */
void keystore_advise(const struct keystore *keystore, const struct tuf_metadata *root,
                     bool new_root_keys);

/* Deletes the keys that `earlier` has and `later` has not. */
void keystore_retire(const struct keystore *keystore, const struct tuf_metadata *earlier,
                     const struct tuf_metadata *later);

/* Wipes the passphrase from memory. */
void keystore_close(struct keystore *keystore);
