/* The matching behind every search by name:
 *
 *     const struct match_query query = match_parse(arena, "eowyn");
 *     if (match_text(&query, "Lady Éowyn"))
 *
 * A text matches if it contains every word of the query, in any order. Letter case, accents, the
 * width of characters and the kind of apostrophe or dash make no difference, and the query may
 * leave apostrophes out. The functions keep no state, so any thread may call them. */
#pragma once

#include "base/text/span.h"

enum {
    /* A query's word of fewer bytes is short: one or two Latin letters, or one Greek or Cyrillic
     * letter. A Chinese, Japanese or Korean character is not short. */
    MATCH_SHORT_BYTES = 3,
};

struct match_query {
    const char *phrase;           /* the folded words, with one space between them */
    ARRAY_OF(const char *) words; /* a query without words matches every text */
    /* A caller may set this to narrow the query, so that an index can answer it. A short word then
     * matches only at the start of a word, or as part of the whole phrase if that is not short. */
    bool short_words_at_start;
};

/* Parses what a user typed, which may be NULL. The result is in the arena. */
struct match_query match_parse(struct arena *arena, const char *typed);

/* Returns whether the text matches. A NULL text is taken as empty. */
bool match_text(const struct match_query *query, const char *text);

/* The two steps of match_text(), for a caller that keeps the folded form of its texts. The folded
 * form is in the arena, and is not for showing or storing. */
const char *match_fold(struct arena *arena, const char *text);
bool match_folded(const struct match_query *query, const char *folded);

/* Returns whether a word starts at `at`, which points into `folded`. */
bool match_starts_word(const char *folded, const char *at);
