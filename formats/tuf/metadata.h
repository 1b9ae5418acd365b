/* The metadata of The Update Framework (TUF) 1.0, with Ed25519 keys and consistent snapshots. The
 * server, the publisher and the launcher all parse, verify and sign it with this code.
 *
 * Each of four roles signs one file:
 *   root       lists the keys of every role. Each version is also signed by the previous root keys.
 *   targets    lists the releases, each with its tracks and the size and hash of its manifest.
 *   snapshot   gives the version, size and hash of the current targets file.
 *   timestamp  gives the version, size and hash of the current snapshot.
 *
 * Parsing does not make a file trusted: the caller must then run the tuf_check_ functions. Nothing
 * here does I/O or keeps state, so any thread may call it. */
#pragma once

#include "base/clock.h"
#include "base/crypto/digest.h"
#include "formats/tuf/release_id.h"

enum tuf_role { /* these numbers are stored, so they must never change */
    TUF_ROOT,
    TUF_TARGETS,
    TUF_SNAPSHOT,
    TUF_TIMESTAMP,
    TUF_ROLES,
};

enum {
    TUF_MAX_KEYS = 8, /* of one role */
    TUF_MAX_ROOTS = 1024,
    TUF_SEED_SIZE = 32,
};

struct tuf_role_info {
    const char *name;
    int64_t lifetime;
    size_t max_bytes;
};

extern const struct tuf_role_info tuf_roles[TUF_ROLES];

struct tuf_key {
    uint8_t bytes[32];
};

/* A key pair. The seed is the secret. */
struct tuf_signer {
    struct tuf_key key;
    uint8_t seed[TUF_SEED_SIZE];
};

/* The keys that may sign for a role, and how many of them must. */
struct tuf_role_keys {
    struct tuf_key keys[TUF_MAX_KEYS];
    size_t count;
    int64_t threshold;
    /* A key's id is whatever text the root gives it, and this is the hash of that text. tuf_parse()
     * and tuf_sign() set it. */
    struct digest id_hashes[TUF_MAX_KEYS];
};

struct tuf_target {
    struct release_id id;
    ARRAY_OF(struct label) tracks;
    struct content manifest;
    /* Installs must leave a recalled release, for a newer one or else for the fallback. That is an
     * older version on the same platform, or empty if there is none. */
    bool recalled;
    struct spelled_version fallback;
};

struct tuf_signature {
    struct digest id_hash; /* as in struct tuf_role_keys */
    uint8_t bytes[64];
};

struct tuf_metadata {
    enum tuf_role role;
    int64_t version; /* 0 where there is no metadata */
    int64_t expires; /* wall time */

    struct tuf_role_keys role_keys[TUF_ROLES]; /* only in root */
    ARRAY_OF(struct tuf_target) targets;       /* only in targets */
    /* A timestamp refers to the snapshot, and a snapshot refers to the targets. */
    int64_t next_version;
    struct content next;
    bool omits_next_size; /* TUF makes both of these optional, though Muster always writes them */
    bool omits_next_digest;

    struct span bytes;     /* the whole file */
    struct span canonical; /* what is signed */
    ARRAY_OF(struct tuf_signature) signatures;
};

/* Parses a file into the arena, and copies `bytes`. It checks only the syntax, not the signatures
 * or the expiry. A problem is PROBLEM_MALFORMED. */
struct problem tuf_parse(struct arena *arena, enum tuf_role role, struct span bytes,
                         struct tuf_metadata *metadata);

/* Each of the following checks fails with PROBLEM_FORBIDDEN. */

/* Checks that enough of the keys that `root` lists for the metadata's role have signed it. */
struct problem tuf_check_signatures(const struct tuf_metadata *root,
                                    const struct tuf_metadata *metadata);
/* Checks that `next` is the root version right after `root`, and that the root keys of both have
 * signed it. If `root` has version 0, only the keys of `next` must have signed. */
struct problem tuf_check_succession(const struct tuf_metadata *root,
                                    const struct tuf_metadata *next);
/* Checks that the metadata has not expired at the time `wall`. `whose` names the owner of that
 * clock in the message, as in "the server's". */
struct problem tuf_check_fresh(const struct tuf_metadata *metadata, int64_t wall,
                               const char *whose);
/* Checks that `later` lists every release of `earlier`, with the same manifest and on at least the
 * same tracks. */
struct problem tuf_check_kept(const struct tuf_metadata *earlier, const struct tuf_metadata *later);
/* Checks that each release which `earlier` recalls, and which `later` lists, is still recalled. */
struct problem tuf_check_recalls_kept(const struct tuf_metadata *earlier,
                                      const struct tuf_metadata *later);

/* Returns whether `parent` refers to exactly this file: by its version, and by its size and hash
 * where it gives them. */
bool tuf_refers_to(const struct tuf_metadata *parent, int64_t version, struct span bytes);

/* Returns whether two files have the same signed content, whatever their layout and signatures. */
bool tuf_same(const struct tuf_metadata *a, const struct tuf_metadata *b);
bool tuf_has_key(const struct tuf_role_keys *role_keys, const struct tuf_key *key);
bool tuf_same_keys(const struct tuf_role_keys *a, const struct tuf_role_keys *b);

/* Returns the release's entry in the targets metadata, or NULL. */
struct tuf_target *tuf_find_target(const struct tuf_metadata *targets, const struct release_id *id);
bool tuf_on_track(const struct tuf_target *target, const struct label *track);
/* Returns the first release that is not recalled in the chain of fallbacks from `recalled`, or NULL
 * if there is none. */
const struct tuf_target *tuf_find_fallback(const struct tuf_metadata *targets,
                                           const struct tuf_target *recalled);

/* Generates a random key pair. */
struct tuf_signer tuf_signer_new(void);
struct tuf_signer tuf_signer_from(const uint8_t seed[TUF_SEED_SIZE]);

/* Sets the expiry to `wall` plus the role's lifetime, and signs with each signer. The finished file
 * is then in `metadata->bytes`, in the arena. */
void tuf_sign(struct arena *arena, struct tuf_metadata *metadata, int64_t wall,
              const struct tuf_signer *signers, size_t count);
