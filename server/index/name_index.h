/* A trigram index, which finds the names that may match a search (base/text/match.h).
 *
 * A name has one entry for each different gram of its folded text. A gram is three bytes within a
 * word, or a word's first one or two bytes. The entries of a gram are ordered by name, so a search
 * reads its page from the list of one gram, and sorts nothing.
 *
 * Each entry also carries the five bytes that follow its gram. A search can therefore reject most
 * of a list, and accept a word of up to eight bytes, without the cache misses of reading names.
 *
 * A zeroed index is empty. Many threads may read it, or one may change it. */
#pragma once

#include "base/text/match.h"
#include "server/index/rank_index.h"

enum {
    /* Grams are spread over several lists, because adding a leaf to a list takes linear time. */
    NAME_INDEX_SHARDS = 64,
};

struct name_index {
    struct rank_index shards[NAME_INDEX_SHARDS];
};

/* `folded` is from match_fold(), and must be the same when the item is removed. */
void name_index_insert(struct name_index *index, struct rank_item *item, const char *folded);
void name_index_remove(struct name_index *index, struct rank_item *item, const char *folded);

/* Fills an empty index with all items of `by_name`. It is faster than inserting them. */
void name_index_fill(struct name_index *index, const struct rank_index *by_name,
                     const char *(*folded_of)(struct rank_item *item));

void name_index_free(struct name_index *index);

/* A range of entries, ordered by name, that holds each match of a query once. */
struct name_candidates {
    const struct rank_index *list;
    struct rank_range range;
    uint64_t key; /* what the key of a match has in the bits of `mask` */
    uint64_t mask;
    bool key_decides; /* the key covers the whole query */
};

/* Returns the candidates that are cheapest to test. The query must have a word, and have
 * `short_words_at_start` set. */
struct name_candidates name_index_find(const struct name_index *index,
                                       const struct match_query *query);

enum name_verdict {
    NAME_DIFFERS,
    NAME_MATCHES,
    NAME_MAY_MATCH, /* the caller must test the name itself */
};

/* The bits of a key that hold the bytes after the gram. They are all set, which no UTF-8 does, if
 * the name has the gram twice. */
#define NAME_CONTEXT_BITS UINT64_C(0xffffffffff)

static inline enum name_verdict name_index_test(const struct name_candidates *candidates,
                                                uint64_t key)
{
    if ((key & candidates->mask) == candidates->key)
        return candidates->key_decides ? NAME_MATCHES : NAME_MAY_MATCH;
    return key == (candidates->key | NAME_CONTEXT_BITS) ? NAME_MAY_MATCH : NAME_DIFFERS;
}
