/* The names that are in use, each with the number that stands for it on disk and its first
 * spelling. For the store's thread, inside a transaction. Where that has failed, a name may come
 * back with the id 0. */
#pragma once

#include "base/table.h"
#include "db/names.h"

/* Its texts and id never change, so any thread may read them while the totals use it. */
struct known_name {
    int64_t id;
    struct name name;
    uint64_t hash;
    bool marked;
    struct known_name *next_uncommitted;
};

enum {
    LATELY_FOUND = 1024,
};

struct names {
    const struct secret *secret;
    struct table by_hash;
    struct table by_id;
    struct known_name *lately[LATELY_FOUND]; /* by the id's low bits: a start looks up 20 million */
    struct known_name *uncommitted;
    int64_t bytes_added; /* grows by about the disk space of each name that is taken up */
};

void names_load(struct names *names, const struct secret *secret, struct db *db);
void names_free(struct names *names);

/* Any thread. */
uint64_t names_hash(const struct names *names, enum name_kind kind, const char *key);
/* NULL for a name that is not in use. */
struct known_name *names_find(const struct names *names, uint64_t hash);

struct known_name *names_intern(struct names *names, struct db *db, enum name_kind kind,
                                const struct name *name);

struct known_name *names_search_id(struct names *names, struct db *db, int64_t id);

/* NULL if there is no such name. */
static inline struct known_name *names_by_id(struct names *names, struct db *db, int64_t id)
{
    struct known_name *known = names->lately[(uint64_t)id % LATELY_FOUND];
    return known && known->id == id ? known : names_search_id(names, db, id);
}

/* After each transaction that may have interned a name. */
void names_settle(struct names *names, bool committed);

/* Mark what is still in use, release the rest in a transaction, and sweep after it. */
void names_release_unmarked(const struct names *names, struct db *db, int64_t position);
void names_sweep(struct names *names, bool committed);
