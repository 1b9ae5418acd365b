/* One of the admin's rules, and the kinds that there are. */
#pragma once

#include "db/rules.h"
#include "server/rules/attempt.h"

#include <stdatomic.h>

/* A new kind is a row here, a file in kinds/, and a sentence in rule_describe(). Kinds are tested
 * in this order, with permanent refusals before those that a retry may pass. */
#define EACH_RULE_KIND(ROW) \
    ROW(RULE_DENY_ADDRESS, deny_address) \
    ROW(RULE_DENY_VERSION, deny_version) \
    ROW(RULE_DENY_SPECIES, deny_species) \
    ROW(RULE_DENY_WORDS, deny_words) \
    ROW(RULE_MAX_POPULATION, max_population) \
    ROW(RULE_MAX_GROWTH, max_growth) \
    ROW(RULE_MAX_PEERS, max_peers) \
    ROW(RULE_QUARANTINE, quarantine) \
    ROW(RULE_REQUIRE_REACHABLE, require_reachable)

#define KIND_CONSTANT(constant, name) constant,
enum rule_kind {
    EACH_RULE_KIND(KIND_CONSTANT) RULE_KINDS
};

/* Narrowest first. */
enum scope {
    SCOPE_PEER,
    SCOPE_ADDRESS,
    SCOPE_SPECIES,
    SCOPE_CHANNEL,
    SCOPE_ALL,
};

/* Shared by every copy of a rule, so that no refusal is lost when the index is rebuilt. */
struct refusal_count {
    _Atomic int64_t count;
    int64_t saved; /* the count in the database; only the store's thread uses it */
    atomic_size_t copies;
};

struct rule {
    struct rule_row row;
    enum rule_kind kind;

    /* Whom it is for: those who fit each of its scopes. The row's scope gives one, and the value
     * may add one. */
    unsigned scopes; /* a bit for each enum scope */
    uint64_t peer;
    struct address_range range;
    const char *species;
    const char *channel;

    /* The value, in the member that its kind uses. A new member must be compared in
     * rule_same_effect(), and written in handlers/api/rules.c. */
    int64_t limit; /* 0 is off */
    bool on;
    struct version version;
    ARRAY_OF(const char *) words;

    struct refusal_count *refusals; /* NULL in a rule that is in no rule set */
};

struct rule_set;

/* The signature of a kind's test. Most tests do not use the settings. */
#define RULE_TEST(function) \
    struct problem function(const struct rule_set *rule_set, \
                            const struct settings *settings __attribute__((unused)), \
                            const struct attempt *attempt)

/* How the console presents a kind. */
struct rule_wording {
    const char *label; /* such as "Ban an address" */
    const char *about; /* what it does, in a sentence or two */
    const char *value_label;
    const char *value_hint; /* or NULL */
    const char *confirm;    /* the form's button */
};

struct rule_behaviour {
    struct rule_wording wording;

    /* The value: what it must be, and how it is read into the rule. */
    const char *expected;
    /* Unless NULL, returns a better `expected` for a value that `parse` has refused. */
    const char *(*explain)(struct arena *arena, struct span value);
    bool (*parse)(struct rule *rule, struct arena *arena, struct span value);
    unsigned invalid_scopes; /* a bit for each enum scope */
    /* A kind that refuses nothing has no test: its subject looks it up in the rule set. */
    unsigned actions;
    bool has_setting; /* a setting applies where no rule does, so the kind is always tested */
    RULE_TEST((*test));
};

#define KIND_DECLARATION(constant, name) extern const struct rule_behaviour name##_rule;
EACH_RULE_KIND(KIND_DECLARATION)

/* Both by enum rule_kind. The names are ended by NULL. */
extern const char *const rule_kind_names[];
extern const struct rule_behaviour *const rule_behaviours[];

/* Reads a row's texts into a rule in the arena. A problem names the field. */
struct problem rule_parse(struct arena *arena, const struct rule_row *row, struct rule *rule);

/* Whether the target matches every part of whom the rule is for. */
bool rule_covers(const struct rule *rule, const struct rule_target *target);

/* Returns the target that the rule itself names. It points into the rule. */
struct rule_target rule_own_target(const struct rule *rule);

/* Whether two rules are of one kind and name the same callers, versions and words, however they
 * were spelled. They may differ in their limit, or in being an exception. */
bool rule_same_target(const struct rule *a, const struct rule *b);

/* Whether the rules have the same target and do the same to it. */
bool rule_same_effect(const struct rule *a, const struct rule *b);

/* For the kinds. */

#define LIMIT_VALUE .expected = "a whole number, or 0 for no limit", .parse = rule_parse_limit
#define SWITCH_VALUE \
    .expected = "left out, or false for an exception (the scope says whom it is for)", \
    .parse = rule_parse_switch
bool rule_parse_limit(struct rule *rule, struct arena *arena, struct span value);
bool rule_parse_switch(struct rule *rule, struct arena *arena, struct span value);

/* For a kind whose value says whom it is for, which its scope may say instead. */
bool rule_parse_target(struct rule *rule, struct arena *arena, enum scope part, struct span value);

/* Counts one refusal by a rule of a rule set. Any thread. */
static inline void rule_count(const struct rule *rule)
{
    atomic_fetch_add_explicit(&rule->refusals->count, 1, memory_order_relaxed);
}

/* Counts a refusal, and ends its detail with who set the limit: the rule and its reason, or with a
 * NULL rule, the setting. */
struct problem rule_refuse(const struct rule *rule, const char *setting, struct problem problem);
