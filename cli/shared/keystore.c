#include "cli/shared/keystore.h"

#include "base/os/file.h"
#include "formats/json/document.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_KEY_FILE_BYTES = 16 * 1024,
    KEY_BYTES_IN_NAME = 4,
};

/* A key file is a JSON object of hexadecimal strings, named as these members are: either `seed`, or
 * `salt`, `nonce` and `sealed`, which is the encrypted seed. */
struct key_file {
    bool is_encrypted;
    uint8_t seed[TUF_SEED_SIZE];
    uint8_t salt[crypto_pwhash_SALTBYTES];
    uint8_t nonce[crypto_secretbox_NONCEBYTES];
    uint8_t sealed[TUF_SEED_SIZE + crypto_secretbox_MACBYTES];
};

/* A file's name contains the start of its public key, so a new key never overwrites one that is in
 * use. */
static const char *path_of(const struct keystore *keystore, const struct tuf_metadata *root,
                           enum tuf_role role, size_t index)
{
    return arena_format(
        keystore->arena, "%s/%s%s-%s.key", keystore->folder, index ? "spare-" : "",
        tuf_roles[role].name,
        hex_text(keystore->arena, root->role_keys[role].keys[index].bytes, KEY_BYTES_IN_NAME));
}

static void set_passphrase(struct keystore *keystore, const char *text)
{
    snprintf(keystore->passphrase, sizeof keystore->passphrase, "%s", text ? text : "");
    keystore->has_passphrase = true;
}

/* Gets the passphrase on the first call: from the environment, or else from the terminal if there
 * is a `prompt`. Returns whether it prompted. */
static bool find_passphrase(struct keystore *keystore, const char *prompt)
{
    if (keystore->has_passphrase)
        return false;
    const char *from_environment = getenv("MUSTER_PASSPHRASE");
    const bool prompts = !from_environment && prompt && isatty(STDIN_FILENO);
    set_passphrase(keystore, prompts ? getpass(prompt) : from_environment);
    return prompts;
}

struct problem keystore_choose_passphrase(struct keystore *keystore)
{
    if (!find_passphrase(keystore, "A passphrase for the new keys (none to store them plain): ") ||
        !keystore->passphrase[0])
        return NO_PROBLEM;
    const char *repeated = getpass("The same again: ");
    if (repeated && strcmp(repeated, keystore->passphrase) == 0)
        return NO_PROBLEM;
    return problem_of(PROBLEM_FORBIDDEN, "the two passphrases differ");
}

static struct problem derive_secret(struct keystore *keystore, const uint8_t *salt)
{
    if (keystore->has_secret && memcmp(keystore->salt, salt, sizeof keystore->salt) == 0)
        return NO_PROBLEM;
    memcpy(keystore->salt, salt, sizeof keystore->salt);
    /* These costs, three passes over 256 MiB, are part of the file format and must not change. */
    keystore->has_secret = crypto_pwhash(keystore->secret, sizeof keystore->secret,
                                         keystore->passphrase, strlen(keystore->passphrase), salt,
                                         3, (size_t)256 << 20, crypto_pwhash_ALG_ARGON2ID13) == 0;
    return keystore->has_secret
               ? NO_PROBLEM
               : problem_of(PROBLEM_UNAVAILABLE, "a passphrase needs 256 MiB of memory");
}

#define READ_HEX(document, file, member) \
    hex_parse(document_text(document, #member), (file)->member, sizeof(file)->member)
#define HEX_MEMBER(arena, file, member) #member, hex_text(arena, (file).member, sizeof(file).member)

static const char *read_key_file(json_t *document, void *context)
{
    struct key_file *file = context;
    file->is_encrypted = READ_HEX(document, file, salt) && READ_HEX(document, file, nonce) &&
                         READ_HEX(document, file, sealed);
    return file->is_encrypted || READ_HEX(document, file, seed) ? NULL : "is not a key file";
}

static struct problem unlock_file(struct keystore *keystore, const char *path,
                                  struct tuf_signer *signer)
{
    struct span bytes;
    struct key_file file;
    TRY(file_read(keystore->arena, path, MAX_KEY_FILE_BYTES, &bytes));
    TRY(document_read(bytes, path, read_key_file, &file));
    if (file.is_encrypted) {
        find_passphrase(keystore, "The keys' passphrase: ");
        if (!keystore->passphrase[0])
            return problem_of(PROBLEM_FORBIDDEN, "%s needs its passphrase: set MUSTER_PASSPHRASE",
                              path);
        TRY(derive_secret(keystore, file.salt));
        if (crypto_secretbox_open_easy(file.seed, file.sealed, sizeof file.sealed, file.nonce,
                                       keystore->secret) != 0)
            return problem_of(PROBLEM_FORBIDDEN, "the passphrase is wrong for %s", path);
    }
    *signer = tuf_signer_from(file.seed);
    sodium_memzero(&file, sizeof file);
    return NO_PROBLEM;
}

struct problem keystore_unlock(struct keystore *keystore, const struct tuf_metadata *root,
                               enum tuf_role role, struct tuf_signer *signer)
{
    for (size_t index = 0; index < root->role_keys[role].count; index++) {
        const char *path = path_of(keystore, root, role, index);
        if (access(path, F_OK) != 0)
            continue;
        TRY(unlock_file(keystore, path, signer));
        if (tuf_has_key(&root->role_keys[role], &signer->key))
            return NO_PROBLEM;
        return problem_of(PROBLEM_FORBIDDEN, "%s holds a wrong key: not one of root %" PRId64, path,
                          root->version);
    }
    return problem_of(PROBLEM_FORBIDDEN,
                      "the %s key of root %" PRId64
                      " is not in this folder: %s is missing. Were the keys rotated elsewhere?",
                      tuf_roles[role].name, root->version, path_of(keystore, root, role, 0));
}

static struct problem write_key_file(struct keystore *keystore, const char *path,
                                     const struct tuf_signer *signer)
{
    struct arena *arena = keystore->arena;
    find_passphrase(keystore, NULL);
    if (!keystore->passphrase[0])
        return file_replace(
            path, document_write(arena, json_pack("{ss}", HEX_MEMBER(arena, *signer, seed))), 0600);
    struct key_file file;
    randombytes_buf(&file.salt, sizeof file.salt);
    randombytes_buf(&file.nonce, sizeof file.nonce);
    if (keystore->has_secret)
        memcpy(file.salt, keystore->salt, sizeof file.salt);
    TRY(derive_secret(keystore, file.salt));
    crypto_secretbox_easy(file.sealed, signer->seed, sizeof signer->seed, file.nonce,
                          keystore->secret);
    json_t *document = json_pack("{ss ss ss}", HEX_MEMBER(arena, file, salt),
                                 HEX_MEMBER(arena, file, nonce), HEX_MEMBER(arena, file, sealed));
    return file_replace(path, document_write(arena, document), 0600);
}

struct problem keystore_create_keys(struct keystore *keystore, struct tuf_metadata *root,
                                    enum tuf_role role, struct tuf_signer *signer)
{
    struct tuf_role_keys *role_keys = &root->role_keys[role];
    *role_keys = (struct tuf_role_keys){.count = role == TUF_ROOT ? 2 : 1, .threshold = 1};
    for (size_t index = role_keys->count; index--;) {
        *signer = tuf_signer_new();
        role_keys->keys[index] = signer->key;
        TRY(write_key_file(keystore, path_of(keystore, root, role, index), signer));
    }
    return NO_PROBLEM;
}

void keystore_print_advice(const struct keystore *keystore, const struct tuf_metadata *root,
                           bool new_root_keys)
{
    if (new_root_keys)
        printf("Move %s to another safe place: it stands in for a lost root key.\n",
               path_of(keystore, root, TUF_ROOT, 1));
    if (!keystore->passphrase[0])
        fprintf(stderr,
                "warning: with no passphrase, the keys in %s are stored plain. To seal them, set "
                "MUSTER_PASSPHRASE and run \"muster keys rotate\".\n",
                keystore->folder);
}

void keystore_delete_replaced(const struct keystore *keystore, const struct tuf_metadata *earlier,
                              const struct tuf_metadata *later)
{
    for (enum tuf_role role = TUF_ROOT; role <= TUF_TARGETS; role++)
        for (size_t index = 0; index < earlier->role_keys[role].count; index++)
            if (!tuf_has_key(&later->role_keys[role], &earlier->role_keys[role].keys[index]))
                unlink(path_of(keystore, earlier, role, index));
}

void keystore_close(struct keystore *keystore)
{
    sodium_memzero(keystore, sizeof *keystore);
}
