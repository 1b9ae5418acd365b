/* What a form says about a rule that is to be added or ended. */
#pragma once

#include "handlers/console/form.h"
#include "server/moderation/reach.h"

/* Counts whom the rule covers, and adds that to the form's facts. */
struct rule_reach rule_review_reach(struct form *form, const struct rule *rule);

/* Warns of what an admin who adds the rule may not intend. Returns true if the rule names a species
 * or a channel that the server does not know. */
bool rule_review_warn(struct form *form, const struct rule *rule, const struct rule_reach *reach);

/* Warns if a ban of the range would hit the admin's own address. */
void rule_review_own_address(struct form *form, const struct address_range *range);
