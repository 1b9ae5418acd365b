/* Many honest players can share one address, behind a carrier's NAT or on a campus. One max_peers
 * rule for that range raises all of its limits in proportion: a rule that allows ten times the
 * usual peers also allows ten times the requests, downloads, connections, new names and uploads.
 *
 * The dispatcher puts the factor in each `struct caller`. A subject with a limit on one address
 * applies it with caller_limit(), and marks its refusal with problem_at_limit(). */
#pragma once

#include "server/rules/rules.h"

enum {
    MAX_LIMIT_FACTOR = 1000, /* also the factor of a rule that sets no limit */
};

/* Returns how many times the usual limits on one address this address may use: 1 or more. Only a
 * rule whose scope is a range of addresses counts. Any thread. */
int64_t limit_factor(struct rules *rules, const struct settings *settings,
                     const struct address *address);

/* Returns the factor that a max_peers rule gives. `rule` may be NULL. */
int64_t limit_factor_of_rule(const struct rule *rule, const struct settings *settings);
