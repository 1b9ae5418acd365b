/* Stored reports and series refer to names (of species, channels, versions and counters) by number.
 * This module holds the names that are in use, and finds them by text or by number. A name that no
 * live report uses is released from memory at the next sample, and stays in the database for as
 * long as a stored report or a series refers to it.
 *
 * A name that another server releases may still be in this one's totals, which expire a moment
 * apart, or in a recount. So it stays in memory until names_drop_released(), and a report that
 * uses it meanwhile holds it again.
 *
 * Only the store's thread may call, unless a function's comment says otherwise. A name that a job
 * brings into memory is dropped again if its transaction fails. In a transaction that has already
 * failed, a new name has the id 0. */
#pragma once

#include "base/table.h"
#include "db/names.h"
#include "server/store/store.h"

/* Its id and texts never change, so any thread may read them while the totals refer to it. */
struct known_name {
    int64_t id;
    struct name name; /* as it was first spelled */
    uint64_t hash;
    int64_t first_at; /* see struct name_row */
    bool marked;      /* set by a sample that uses it: see names_release_unmarked() */
    bool is_released; /* by another server */
    struct known_name *next_uncommitted;
};

enum {
    NAME_CACHE_SIZE = 1024,
};

struct names {
    const struct secret *secret;
    struct table by_hash;
    struct table by_id;
    /* By the low bits of the id. A start with a million peers looks up 20 million names. */
    struct known_name *cache[NAME_CACHE_SIZE];
    int64_t bytes_added; /* grows by about the disk space of each name that enters memory */
};

/* Fills a zeroed struct with the names in use, and subscribes it to their changes. */
struct problem names_open(struct names *names, const struct secret *secret, struct store *store);
void names_close(struct names *names);

/* Any thread. */
uint64_t names_hash(const struct names *names, enum name_kind kind, const char *key);

/* Returns the name with that hash, or NULL if it is not held. */
struct known_name *names_find(const struct names *names, uint64_t hash);

/* Returns the name, which it first adds to the database and to memory if need be. */
struct known_name *names_intern(struct names *names, struct transaction *transaction,
                                enum name_kind kind, const struct name *name);

/* The part of names_by_id() that is not inline. */
struct known_name *names_search_id(struct names *names, struct transaction *transaction,
                                   int64_t id);

/* Returns the name with that id, or NULL. It brings a released name back into memory, unless
 * `transaction` is NULL. */
static inline struct known_name *names_by_id(struct names *names, struct transaction *transaction,
                                             int64_t id)
{
    struct known_name *known = names->cache[(uint64_t)id % NAME_CACHE_SIZE];
    return known && known->id == id ? known : names_search_id(names, transaction, id);
}

/* Releases every name that is not marked, and clears the marks. `position` is the end of the report
 * log. The names leave memory when the change is applied, so the caller must have added the change
 * that takes them out of the totals before this call. */
void names_release_unmarked(struct names *names, struct transaction *transaction, int64_t position);

/* Frees the names that another server has released, unless they are marked, and clears the marks.
 */
void names_drop_released(struct names *names);
