/* One edition of the admin's rules. It never changes, but for its counts of refusals, so any thread
 * may read it. Finding a rule takes the same few steps however many rules there are, and none where
 * there is no rule of the kind. */
#pragma once

#include "base/snapshot.h"
#include "base/table.h"
#include "server/rules/rule.h"

struct rule_set {
    struct snapshot snapshot;
    ARRAY_OF(struct rule) rules; /* oldest first */
    int64_t first_expiry;        /* or INT64_MAX */
    struct {
        uint64_t fingerprint;         /* differs between editions whose rules of this kind differ */
        unsigned indexed_scopes;      /* a bit for each enum scope */
        ARRAY_OF(uint8_t) range_bits; /* the lengths of its ranges, longest first */
    } kinds[RULE_KINDS];
    struct table index;
    struct secret secret;
    struct arena arena;
};

/* Both return a new set, which the caller releases with snapshot_release(). */

/* Reads the rules of one edition. A row that is not a valid rule fails the transaction. */
const struct rule_set *rule_set_load(struct db *db, const struct secret *secret, int64_t edition);

struct rule_set_edit {
    const struct rule_row *added; /* a valid rule, or NULL */
    struct table ended;           /* its keys are the ids of the rules to leave out */
};

/* Copies a set with an edit made to it. The rules that stay keep their counts of refusals. */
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

/* For a kind that is a switch: the narrowest rule, unless it is an exception. */
const struct rule *rule_set_find_on(const struct rule_set *rule_set, enum rule_kind kind,
                                    const struct rule_target *target);
