/* One edition of the admin's rules. It never changes, but for its counts of refusals, so any thread
 * may read it. Finding a rule takes the same few steps however many rules there are, and none where
 * there is no rule of the kind. */
#pragma once

#include "base/table.h"
#include "server/rules/rule.h"

struct rulebook {
    int64_t edition;
    ARRAY_OF(struct rule) rules; /* oldest first */
    int64_t first_expiry;        /* or INT64_MAX */
    struct {
        uint64_t fingerprint;         /* differs between editions whose rules of this kind differ */
        unsigned filed_under;         /* a bit for each enum scope */
        ARRAY_OF(uint8_t) range_bits; /* the lengths of its ranges, longest first */
    } kinds[RULE_KINDS];
    struct table index;
    struct secret secret;
    struct arena arena;
};

struct rulebook *book_load(struct db *db, const struct secret *secret, int64_t edition);
void book_free(struct rulebook *book);

static inline bool book_has(const struct rulebook *book, enum rule_kind kind)
{
    return book->kinds[kind].filed_under != 0;
}

/* The narrowest rule of the kind that covers the subject, or NULL. Of equals, the newest. */
const struct rule *book_find(const struct rulebook *book, enum rule_kind kind,
                             const struct subject *subject);

/* The same among those whose value `applies` to something. */
const struct rule *book_search(const struct rulebook *book, enum rule_kind kind,
                               const struct subject *subject,
                               bool (*applies)(const struct rule *rule, const void *thing),
                               const void *thing);

/* For a kind that is a switch: the narrowest rule, unless it is an exception. */
const struct rule *book_find_on(const struct rulebook *book, enum rule_kind kind,
                                const struct subject *subject);
