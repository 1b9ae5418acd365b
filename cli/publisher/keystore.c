#include "cli/publisher/keystore.h"

#include "base/os/file.h"
#include "formats/json/document.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LARGEST_KEY_FILE = 16 * 1024,
    NAMING_BYTES = 4,
};

struct key_file {
    bool is_sealed;
    uint8_t seed[TUF_SEED_SIZE];
    uint8_t salt[crypto_pwhash_SALTBYTES];
    uint8_t nonce[crypto_secretbox_NONCEBYTES];
    uint8_t sealed[TUF_SEED_SIZE + crypto_secretbox_MACBYTES];
};

/* A name holds the start of the public key, so a new key never overwrites one that is in use. */
static const char *path_of(const struct vault *vault, const struct tuf_metadata *root,
                           enum tuf_role role, size_t place)
{
    return arena_format(
        vault->arena, "%s/%s%s-%s.key", vault->folder, place ? "spare-" : "", tuf_roles[role].name,
        hex_text(vault->arena, root->holders[role].keys[place].bytes, NAMING_BYTES));
}

static void set_passphrase(struct vault *vault, const char *text)
{
    snprintf(vault->passphrase, sizeof vault->passphrase, "%s", text ? text : "");
    vault->asked = true;
}

/* Returns whether it asked a person. */
static bool find_passphrase(struct vault *vault, const char *prompt)
{
    if (vault->asked)
        return false;
    const char *given = getenv("MUSTER_PASSPHRASE");
    const bool asks = !given && prompt && isatty(STDIN_FILENO);
    set_passphrase(vault, asks ? getpass(prompt) : given);
    return asks;
}

struct problem vault_choose_passphrase(struct vault *vault)
{
    if (!find_passphrase(vault, "A passphrase for the new keys (none to store them plain): ") ||
        !vault->passphrase[0])
        return NO_PROBLEM;
    const char *again = getpass("The same again: ");
    if (again && strcmp(again, vault->passphrase) == 0)
        return NO_PROBLEM;
    return problem_of(PROBLEM_FORBIDDEN, "the two passphrases differ");
}

static struct problem derive(struct vault *vault, const uint8_t *salt)
{
    if (vault->derived && memcmp(vault->salt, salt, sizeof vault->salt) == 0)
        return NO_PROBLEM;
    memcpy(vault->salt, salt, sizeof vault->salt);
    /* Part of the files' format: three passes over 256 MiB. */
    vault->derived = crypto_pwhash(vault->secret, sizeof vault->secret, vault->passphrase,
                                   strlen(vault->passphrase), salt, 3, (size_t)256 << 20,
                                   crypto_pwhash_ALG_ARGON2ID13) == 0;
    return vault->derived ? NO_PROBLEM
                          : problem_of(PROBLEM_UNAVAILABLE, "a passphrase needs 256 MiB of memory");
}

#define READ_HEX(document, file, member) \
    hex_parse(document_text(document, #member), (file)->member, sizeof(file)->member)
#define HEX_MEMBER(arena, file, member) #member, hex_text(arena, (file).member, sizeof(file).member)

static const char *read_key_file(json_t *document, void *context)
{
    struct key_file *file = context;
    file->is_sealed = READ_HEX(document, file, salt) && READ_HEX(document, file, nonce) &&
                      READ_HEX(document, file, sealed);
    return file->is_sealed || READ_HEX(document, file, seed) ? NULL : "is not a key file";
}

static struct problem unlock_file(struct vault *vault, const char *path, struct tuf_signer *signer)
{
    struct span bytes;
    struct key_file file;
    TRY(file_read(vault->arena, path, LARGEST_KEY_FILE, &bytes));
    TRY(document_read(bytes, path, read_key_file, &file));
    if (file.is_sealed) {
        find_passphrase(vault, "The keys' passphrase: ");
        if (!vault->passphrase[0])
            return problem_of(PROBLEM_FORBIDDEN, "%s needs its passphrase: set MUSTER_PASSPHRASE",
                              path);
        TRY(derive(vault, file.salt));
        if (crypto_secretbox_open_easy(file.seed, file.sealed, sizeof file.sealed, file.nonce,
                                       vault->secret) != 0)
            return problem_of(PROBLEM_FORBIDDEN, "the passphrase is wrong for %s", path);
    }
    *signer = tuf_signer_from(file.seed);
    sodium_memzero(&file, sizeof file);
    return NO_PROBLEM;
}

struct problem vault_unlock(struct vault *vault, const struct tuf_metadata *root,
                            enum tuf_role role, struct tuf_signer *signer)
{
    for (size_t place = 0; place < root->holders[role].count; place++) {
        const char *path = path_of(vault, root, role, place);
        if (access(path, F_OK) != 0)
            continue;
        TRY(unlock_file(vault, path, signer));
        if (tuf_holds(&root->holders[role], &signer->key))
            return NO_PROBLEM;
        return problem_of(PROBLEM_FORBIDDEN, "%s holds a wrong key: not one of root %" PRId64, path,
                          root->version);
    }
    return problem_of(PROBLEM_FORBIDDEN,
                      "the %s key of root %" PRId64
                      " is not in this folder: %s is missing. Were the keys rotated elsewhere?",
                      tuf_roles[role].name, root->version, path_of(vault, root, role, 0));
}

static struct problem store(struct vault *vault, const char *path, const struct tuf_signer *signer)
{
    struct arena *arena = vault->arena;
    find_passphrase(vault, NULL);
    if (!vault->passphrase[0])
        return file_replace(
            path, document_write(arena, json_pack("{ss}", HEX_MEMBER(arena, *signer, seed))), 0600);
    struct key_file file;
    randombytes_buf(&file.salt, sizeof file.salt);
    randombytes_buf(&file.nonce, sizeof file.nonce);
    if (vault->derived)
        memcpy(file.salt, vault->salt, sizeof file.salt);
    TRY(derive(vault, file.salt));
    crypto_secretbox_easy(file.sealed, signer->seed, sizeof signer->seed, file.nonce,
                          vault->secret);
    json_t *document = json_pack("{ss ss ss}", HEX_MEMBER(arena, file, salt),
                                 HEX_MEMBER(arena, file, nonce), HEX_MEMBER(arena, file, sealed));
    return file_replace(path, document_write(arena, document), 0600);
}

struct problem vault_make_keys(struct vault *vault, struct tuf_metadata *root, enum tuf_role role,
                               struct tuf_signer *signer)
{
    struct tuf_holders *holders = &root->holders[role];
    *holders = (struct tuf_holders){.count = role == TUF_ROOT ? 2 : 1, .threshold = 1};
    for (size_t place = holders->count; place--;) {
        *signer = tuf_signer_new();
        holders->keys[place] = signer->key;
        TRY(store(vault, path_of(vault, root, role, place), signer));
    }
    return NO_PROBLEM;
}

void vault_advise(const struct vault *vault, const struct tuf_metadata *root, bool new_root_keys)
{
    if (new_root_keys)
        printf("Move %s to another safe place: it stands in for a lost root key.\n",
               path_of(vault, root, TUF_ROOT, 1));
    if (!vault->passphrase[0])
        fprintf(stderr,
                "warning: with no passphrase, the keys in %s are stored plain. To seal them, set "
                "MUSTER_PASSPHRASE and run \"muster keys rotate\".\n",
                vault->folder);
}

void vault_retire(const struct vault *vault, const struct tuf_metadata *earlier,
                  const struct tuf_metadata *later)
{
    for (enum tuf_role role = TUF_ROOT; role <= TUF_TARGETS; role++)
        for (size_t place = 0; place < earlier->holders[role].count; place++)
            if (!tuf_holds(&later->holders[role], &earlier->holders[role].keys[place]))
                unlink(path_of(vault, earlier, role, place));
}

void vault_close(struct vault *vault)
{
    sodium_memzero(vault, sizeof *vault);
}
