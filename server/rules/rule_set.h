/* One edition of the admin's rules. It never changes, but for its counts of refusals, so any thread
 * may read it. Finding a rule takes the same few steps however many rules there are, and none where
 * there is no rule of the kind. */
#pragma once

#include "base/table.h"
#include "server/rules/rule.h"

struct rule_set {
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

struct rule_set *rule_set_load(struct db *db, const struct secret *secret, int64_t edition);
void rule_set_free(struct rule_set *rule_set);

static inline bool rule_set_has(const struct rule_set *rule_set, enum rule_kind kind)
{
    return rule_set->kinds[kind].filed_under != 0;
}

/* The narrowest rule of the kind that covers the subject, or NULL. Of equals, the newest. */
const struct rule *rule_set_find(const struct rule_set *rule_set, enum rule_kind kind,
                                 const struct rule_target *target);

/* The same among those whose value `applies` to something. */
const struct rule *rule_set_search(const struct rule_set *rule_set, enum rule_kind kind,
                                   const struct rule_target *target,
                                   bool (*applies)(const struct rule *rule, const void *thing),
                                   const void *thing);

/* For a kind that is a switch: the narrowest rule, unless it is an exception. */
const struct rule *rule_set_find_on(const struct rule_set *rule_set, enum rule_kind kind,
                                    const struct rule_target *target);
