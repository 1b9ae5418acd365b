/* The rules: bans and limits that an admin adds while the server runs.
 *
 * Every write passes the chain of rules (chain.c) before it changes anything. A subject describes
 * what the caller wants as a `struct attempt`, and each kind of rule in kinds/ may refuse it with a
 * reason. Rules only read, and know nothing of the subjects that ask them. A subject that must act
 * on a new rule, as the registry does on a ban, subscribes to CHANGE_RULES.
 *
 * The rules in force are one immutable `struct rule_set`, published as a snapshot. Each addition or
 * removal makes a new edition in the database, so that a past sample can be recomputed under the
 * rules of its time. Any thread may call these functions, unless their comment says otherwise. */
#pragma once

#include "base/types/caller.h"
#include "server/rules/rule_set.h"
#include "server/services.h"

enum {
    MAX_RULES = 10000,
};

struct rules;

/* Opens before the subjects that use the rules, and closes after them. */
struct problem rules_open(const struct services *services, struct rules **rules);
void rules_close(struct rules *rules);

/* Ends the rules that have expired, and saves the counts of refusals. */
periodic_task rules_tick;

/* Returns the rules in force. The caller releases them with snapshot_release(). */
const struct rule_set *rules_hold(struct rules *rules);

/* Returns the rules in force without a hold. Only for the store's thread. */
const struct rule_set *rules_current(const struct rules *rules);

/* Runs the chain, and returns its first refusal. */
struct problem rules_test(const struct rule_set *rule_set, const struct settings *settings,
                          const struct attempt *attempt);

/* Refuses a caller whose address may make no request at all. */
struct problem rules_admit(struct rules *rules, const struct caller *caller);

/* Refuses a new name that the caller may not give. The refusal names `field`. */
struct problem rules_allow_name(struct rules *rules, const struct caller *caller, const char *field,
                                const struct name *name);

/* Whether a deny_species rule holds for everybody. Such a species is shown nowhere. */
bool rules_is_blacklisted(struct rules *rules, const struct name *species);

/* If the version is disabled for the caller, counts a refusal and returns the rule's reason, in the
 * arena. Otherwise returns NULL. */
const char *rules_why_disabled(struct rules *rules, const struct caller *caller,
                               const struct version *version, struct arena *arena);

/* Whether a deny_version rule names the version. */
bool rules_version_matches(const struct rule *rule, const struct version *version);

/* Returns the deny_version rule that covers the version, or NULL. */
const struct rule *rules_find_denied_version(const struct rule_set *rule_set,
                                             const struct rule_target *target,
                                             const struct version *version);

/* These two wait for the commit, and until every subject has acted on it: not for a network thread.
 * rules_add() fills in the row's id and time. If a rule in force has the same effect, reason and
 * expiry, it adds nothing, and gives that rule's id. */
struct problem rules_add(struct rules *rules, struct rule_row *row);
struct problem rules_remove(struct rules *rules, int64_t id);
