/* Finds the names of a growing list that match a search (base/text/match.h).
 *
 * The names are numbered in the order in which they were added, and lie in blocks of 64. Each block
 * has a Bloom filter of its names' trigrams, so a search reads only the blocks that may hold a
 * match. That takes 8 bytes a name, and the list is quick to build anew after each sample.
 *
 * A zeroed search is empty. One thread at a time may use it. */
#pragma once

#include "base/buffer.h"
#include "base/text/match.h"

enum {
    NAMES_PER_BLOCK = 64,
};

struct name_search {
    size_t count;
    struct buffer text;   /* the folded names, each ending in a zero */
    struct buffer blocks; /* of struct name_block */
    /* The last result, which serves the next page of the same search. */
    struct buffer phrase;
    struct buffer matches;
    size_t searched; /* the names that it covers */
};

void name_search_add(struct name_search *search, const char *name);

/* Returns one word for each block, with a bit set for each name that matches. It lasts until the
 * next call. */
const uint64_t *name_search_run(struct name_search *search, const struct match_query *query);

void name_search_free(struct name_search *search);
