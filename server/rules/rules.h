/* The rules in force: those that the admin adds at run time, and the chain that every write must
 * pass before it changes anything. A rule only reads, and may refuse with a reason. Any thread may
 * call. */
#pragma once

#include "base/types/caller.h"
#include "server/rules/rule_set.h"
#include "server/services.h"

enum {
    MAX_RULES = 10000,
};

/* Before the subjects that the rules are for. */
struct problem rules_open(const struct services *services, struct rules **rules);
/* After those subjects are closed. */
void rules_close(struct rules *rules);

/* The current edition. It lasts until rules_release(), and holds up any change meanwhile. */
const struct rule_set *rules_hold(struct rules *rules);
void rules_release(struct rules *rules);

/* The chain's first refusal. */
struct problem rules_test(const struct rule_set *rule_set, const struct settings *settings,
                          const struct attempt *attempt);

/* Whether the caller's address may make any request at all. */
struct problem rules_admit(const struct services *services, const struct caller *caller);

/* Whether the caller may give something a new name. A refusal is for the `field`. */
struct problem rules_allow_name(const struct services *services, const struct caller *caller,
                                const char *field, const struct name *name);

/* The deny_version rule that covers the version, or NULL. */
const struct rule *rules_find_denied_version(const struct rule_set *rule_set,
                                             const struct rule_target *target,
                                             const struct version *version);

/* These two wait for the disk, and until every subject has acted on the change. Adding fills in the
 * row's id and time. */
struct problem rules_add(struct rules *rules, struct rule_row *row);
struct problem rules_remove(struct rules *rules, int64_t id);
