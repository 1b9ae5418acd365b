/* The publisher's private keys, each in its own file in the key folder. A file is encrypted with a
 * passphrase, which comes from MUSTER_PASSPHRASE or the terminal. Without a passphrase it is stored
 * unencrypted. */
#pragma once

#include "formats/tuf/metadata.h"

/* Set `arena` and `folder`, and zero the rest. */
struct keystore {
    struct arena *arena;
    const char *folder;
    bool has_passphrase;   /* it has been looked up or asked for */
    char passphrase[1024]; /* empty for none */
    /* `secret` is the encryption key that was derived from the passphrase and `salt`. Deriving is
     * slow, so it is cached, and new files reuse the salt. */
    bool has_secret;
    uint8_t salt[16];
    uint8_t secret[32];
};

/* Loads and decrypts one of the keys that `root` lists for `role`, which is the root or the targets
 * role. It may ask for the passphrase. */
struct problem keystore_unlock(struct keystore *keystore, const struct tuf_metadata *root,
                               enum tuf_role role, struct tuf_signer *signer);

/* Asks twice for the passphrase of a new folder, unless MUSTER_PASSPHRASE is set or there is no
 * terminal. */
struct problem keystore_choose_passphrase(struct keystore *keystore);

/* Creates and stores new keys for the root or the targets role, and lists them in `root`. The root
 * role gets two, of which the second is the spare. `signer` gets the first. */
struct problem keystore_create_keys(struct keystore *keystore, struct tuf_metadata *root,
                                    enum tuf_role role, struct tuf_signer *signer);

/* Prints where the spare root key is, if `new_root_keys`, and warns if the keys are unencrypted. */
void keystore_print_advice(const struct keystore *keystore, const struct tuf_metadata *root,
                           bool new_root_keys);

/* Deletes the files of the keys that the root `earlier` lists and the root `later` does not. */
void keystore_delete_replaced(const struct keystore *keystore, const struct tuf_metadata *earlier,
                              const struct tuf_metadata *later);

/* Wipes the passphrase and the derived key from memory. */
void keystore_close(struct keystore *keystore);
