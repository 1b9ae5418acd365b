/* Reports are taken and kept, and the census leaves them out of the totals. The peer is not told.
 */
#include "server/rules/rule.h"

const struct rule_behaviour quarantine_rule = {SWITCH_VALUE};
