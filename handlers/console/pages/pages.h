/* The console's pages. Their templates are in templates/console/. */
#pragma once

#include "handlers/console/charts.h"
#include "server/moderation/report_search.h"
#include "server/rules/describe.h"
#include "server/rules/search.h"

CONSOLE_HANDLER(overview_page);
CONSOLE_HANDLER(moderation_page);
CONSOLE_HANDLER(sender_page);
CONSOLE_HANDLER(reports_page);
CONSOLE_HANDLER(peers_page);
CONSOLE_HANDLER(limits_page);
CONSOLE_HANDLER(rules_page);
CONSOLE_HANDLER(species_page);
CONSOLE_HANDLER(releases_page);
CONSOLE_HANDLER(crashes_page);
CONSOLE_HANDLER(crash_reports_page);
CONSOLE_HANDLER(bugs_page);
CONSOLE_HANDLER(usage_page);
CONSOLE_HANDLER(tokens_page);
CONSOLE_HANDLER(builder_page);
CONSOLE_HANDLER(audit_page);

/* Parts that several pages show. Each adds the list of its name, and `has_NAME`, for the template
 * of that name in templates/console/tables/. */

/* A page of the rules, newest first, after the first `skip`. */
void show_rules(struct view view, struct rule_list rules, size_t skip);
void show_reports(struct view view, const struct found_reports *found);
/* Entries with ids below `before`, or with 0 the newest. Returns the next page's `before`, or 0. */
int64_t show_audit(struct call *call, struct view view, int64_t before, size_t max);

/* Adds `crashes_chart`. */
void show_crashes_chart(struct call *call, struct view view, const struct timeline *timeline);

/* Adds `attention`, the list of what needs an admin, most urgent first. */
struct attention {
    const char *const *warnings;
    size_t warning_count;
    const struct console_range *range;
    struct spikes spikes;
};
void show_attention(struct call *call, struct view view, const struct attention *attention);
