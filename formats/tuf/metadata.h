/* The metadata of The Update Framework 1.0, as the server, the publisher and the launcher all read,
 * check and sign it: Ed25519 keys, consistent snapshots, and one target for each release. */
#pragma once

#include "base/clock.h"
#include "base/crypto/digest.h"
#include "formats/tuf/release_id.h"

enum tuf_role { /* stored: never renumber */
    TUF_ROOT,
    TUF_TARGETS,
    TUF_SNAPSHOT,
    TUF_TIMESTAMP,
    TUF_ROLES,
};

enum {
    TUF_MAX_KEYS = 8, /* of one role */
    TUF_MAX_SIGNATURES = 2 * TUF_MAX_KEYS,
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

/* Who may sign for a role, and how many of them must. */
struct tuf_role_keys {
    struct tuf_key keys[TUF_MAX_KEYS];
    size_t count;
    int64_t threshold;
};

struct tuf_target {
    struct release_id id;
    ARRAY_OF(struct label) tracks;
    struct content manifest;
};

struct tuf_signature {
    struct digest key_id;
    uint8_t bytes[64];
};

struct tuf_metadata {
    enum tuf_role role;
    int64_t version; /* 0 where there is no metadata */
    int64_t expires; /* wall time */

    struct tuf_role_keys role_keys[TUF_ROLES]; /* a root's */
    ARRAY_OF(struct tuf_target) targets;       /* the targets' */
    int64_t next_version;                      /* a timestamp's snapshot, or a snapshot's targets */
    struct content next;

    struct span bytes;     /* the whole file */
    struct span canonical; /* what is signed */
    ARRAY_OF(struct tuf_signature) signatures;
};

/* Checks the form alone. `bytes` are copied. A problem is PROBLEM_MALFORMED. */
struct problem tuf_parse(struct arena *arena, enum tuf_role role, struct span bytes,
                         struct tuf_metadata *metadata);

/* The checks. Each refuses with PROBLEM_FORBIDDEN. */

/* Enough of the keys that `root` gives its role have signed it. */
struct problem tuf_check_signatures(const struct tuf_metadata *root,
                                    const struct tuf_metadata *metadata);
/* `next` comes right after `root`, and both sets of root keys have signed it. With no `root` it
 * need only be signed by its own. */
struct problem tuf_check_succession(const struct tuf_metadata *root,
                                    const struct tuf_metadata *next);
struct problem tuf_check_fresh(const struct tuf_metadata *metadata, int64_t wall);
/* `later` lists every release of `earlier`, with the same manifest and on no fewer tracks. */
struct problem tuf_check_kept(const struct tuf_metadata *earlier, const struct tuf_metadata *later);

/* Whether both say the same, however they are laid out or signed. */
bool tuf_same(const struct tuf_metadata *a, const struct tuf_metadata *b);
bool tuf_has_key(const struct tuf_role_keys *role_keys, const struct tuf_key *key);
bool tuf_same_keys(const struct tuf_role_keys *a, const struct tuf_role_keys *b);

/* NULL if there is none. */
struct tuf_target *tuf_find_target(const struct tuf_metadata *targets, const struct release_id *id);
bool tuf_on_track(const struct tuf_target *target, const struct label *track);

struct tuf_signer tuf_signer_new(void);
struct tuf_signer tuf_signer_from(const uint8_t seed[TUF_SEED_SIZE]);
struct digest tuf_key_id(const struct tuf_key *key);

/* Gives the metadata its role's lifetime from `wall`, and writes and signs it into `bytes`. */
void tuf_sign(struct arena *arena, struct tuf_metadata *metadata, int64_t wall,
              const struct tuf_signer *signers, size_t count);
