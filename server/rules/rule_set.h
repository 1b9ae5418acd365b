/* One edition of the admin's rules. It never changes, but for its counts of refusals, so any thread
 * may read it. Finding a rule takes the same few steps however many rules there are, and none where
 * there is no rule of the kind. */
#pragma once

#include "base/snapshot.h"
#include "base/table.h"
#include "server/rules/rule.h"

enum {
    RANGE_LENGTHS = 129, /* of a prefix, from 0 to 128 bits */
};

/* What a search must know about the rules of one kind. */
struct rules_of_kind {
    uint64_t fingerprint;    /* differs between editions whose rules of this kind differ */
    unsigned indexed_scopes; /* a bit for each enum scope */
    size_t range_count;
    uint8_t range_bits[RANGE_LENGTHS]; /* the lengths of its ranges, longest first */
};

struct rule_set {
    struct snapshot snapshot;
    ARRAY_OF(const struct rule *) rules; /* oldest first */
    int64_t first_expiry;                /* or INT64_MAX */
    struct rules_of_kind kinds[RULE_KINDS];

    /* Private to rule_set.c. */
    struct rule_index *index;
    int64_t generation;
};

/* Both return a new set, which the caller releases with snapshot_release(). */

/* Reads the rules of one edition. A row that is not a valid rule fails the transaction. */
const struct rule_set *rule_set_load(struct db *db, const struct secret *secret, int64_t edition);

struct rule_set_edit {
    const struct rule_row *added; /* a valid rule, or NULL */
    struct table ended;           /* its keys are the ids of the rules to leave out */
};

/* Returns the edition that follows `before`, which must be the newest made from its load. The rules
 * that stay keep their counts of refusals, and are shared, not parsed again. */
const struct rule_set *rule_set_edited(const struct rule_set *before,
                                       const struct rule_set_edit *edit);

static inline bool rule_set_has(const struct rule_set *rule_set, enum rule_kind kind)
{
    return rule_set->kinds[kind].indexed_scopes != 0;
}

/* The narrowest rule of the kind that covers the target, or NULL. The newer of two equals wins. */
const struct rule *rule_set_find(const struct rule_set *rule_set, enum rule_kind kind,
                                 const struct rule_target *target);

/* Like rule_set_find(), among the rules for which `applies` returns true. */
const struct rule *rule_set_search(const struct rule_set *rule_set, enum rule_kind kind,
                                   const struct rule_target *target,
                                   bool (*applies)(const struct rule *rule, const void *context),
                                   const void *context);

/* Returns the newest rule for which rule_same_target() holds with `rule`, or NULL. */
const struct rule *rule_set_find_same_target(const struct rule_set *rule_set,
                                             const struct rule *rule);

/* For a kind that is a switch: the narrowest rule, unless it is an exception. */
const struct rule *rule_set_find_on(const struct rule_set *rule_set, enum rule_kind kind,
                                    const struct rule_target *target);
