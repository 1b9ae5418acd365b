/* The queries for releases, their signed metadata, and the server's online keys. Lists are
 * allocated in the arena that is passed in. */
#pragma once

#include "db/db.h"
#include "formats/tuf/metadata.h"

struct offer {
    struct label track;
    int64_t percent;
};

struct release {
    int64_t row;
    struct release_id id;
    struct content manifest;
    int64_t size; /* of all its files */
    int64_t files;
    const char *notes;
    bool critical;
    bool withdrawn; /* it is not offered; a recalled or pruned release is always withdrawn */
    bool recalled;
    struct spelled_version fallback; /* of the recall, or empty */
    bool pruned;                     /* of its files, only the manifest is sure to be stored */
    int64_t published_at;
    ARRAY_OF(struct offer) offers;
};

struct release_list {
    struct release *items;
    size_t count;
};

struct signed_file {
    enum tuf_role role;
    int64_t version;
    int64_t expires;
    struct span bytes;
};

struct signed_files {
    struct signed_file *items;
    size_t count;
};

struct online_key {
    int64_t row;
    struct tuf_signer signer;
};

struct online_keys {
    struct online_key *items;
    size_t count;
};

struct release_list db_releases_all(struct db *db, struct arena *arena);
/* Inserts the release without its offers, and returns its row. */
int64_t db_releases_add(struct db *db, const struct release *release);
void db_releases_remove(struct db *db, int64_t row);
void db_releases_withdraw(struct db *db, int64_t row);
/* These two also withdraw the release. */
void db_releases_recall(struct db *db, int64_t row, const struct spelled_version *fallback);
void db_releases_mark_pruned(struct db *db, int64_t row);
void db_releases_set_offer(struct db *db, int64_t row, const struct offer *offer);
void db_releases_remove_offer(struct db *db, int64_t row, const struct label *track);

/* Returns the files ordered by role, and then by version. */
struct signed_files db_signed_files(struct db *db, struct arena *arena);
/* Inserts the file. Of each role but the root, only the three latest files are kept, which is
 * enough for a client that is in the middle of a refresh. */
void db_signed_files_add(struct db *db, const struct tuf_metadata *metadata);

/* Returns the keys, oldest first. */
struct online_keys db_online_keys(struct db *db, struct arena *arena);
void db_online_keys_add(struct db *db, const struct tuf_signer *signer);
void db_online_keys_remove(struct db *db, int64_t row);
