/* What needs an admin's attention. Each item of the list has one object, which names its kind. */
#include "base/types/address_text.h"
#include "handlers/api/moderation.h"
#include "handlers/console/pages/pages.h"
#include "handlers/site.h"
#include "handlers/wire/summary.h"
#include "server/feedback/feedback.h"
#include "server/rules/limit_hits.h"

#include <ctype.h>

enum {
    MAX_OUTLIERS = 3,
    SENDERS_CONSIDERED = 20,
    CAUSES_CONSIDERED = 200,
    MAX_CAUSES = 3,
    MAX_TITLE_CHARACTERS = 80,
    REPEATED_MINUTES = 2, /* an address that met a limit in fewer minutes is left out */
};

static struct view add_item(struct view list, const char *kind)
{
    return view_object(view_item(list), kind);
}

static void add_warnings(struct call *call, struct view list, const struct attention *attention)
{
    for (size_t i = 0; i < attention->warning_count; i++) {
        char *text = arena_text(list.arena, attention->warnings[i]);
        text[0] = (char)toupper((unsigned char)text[0]);
        view_text(add_item(list, "warning"), "text", text);
    }
    const struct rule *rule =
        rule_set_find_on(call_rules(call), RULE_QUARANTINE, &(struct rule_target){.peer = NULL});
    if (rule)
        view_integer(add_item(list, "quarantine"), "id", rule->row.id);
}

static bool is_in_spike(const struct call *call, const struct spikes *spikes, int64_t at)
{
    const int64_t lifetime = settings_report_lifetime(app_settings(call->app));
    for (size_t i = 0; i < spikes->count; i++)
        if (at >= spikes->items[i].from - lifetime && at < spikes->items[i].to)
            return true;
    return false;
}

/* The history misses a false report that was replaced before the next sample, or that came in a
 * quiet hour with nothing to compare it to. The kept reports have both. */
static void add_outliers(struct call *call, struct view list, const struct attention *attention)
{
    const int64_t from = call->caller->now.wall - attention->range->length;
    const struct report_search search = {.filter.from = &from};
    if (!moderation_is_quick(call->reader, &search.filter))
        return;
    const struct senders all =
        moderation_senders(call->app->report_log, call->reader, &search, SENDERS_BY_NETWORK, 0,
                           SENDERS_CONSIDERED, call->arena);
    const struct rule_set *rule_set = call_rules(call);
    for (size_t i = 0, added = 0; i < all.senders.count && added < MAX_OUTLIERS; i++) {
        const struct sender *sender = &all.senders.items[i];
        const struct rule_target target = {&sender->network.first, &sender->peer};
        if (!sender_stands_out(sender, &all) ||
            is_in_spike(call, &attention->spikes, sender->peak_at) ||
            rule_set_find_on(rule_set, RULE_QUARANTINE, &target))
            continue;
        added++;
        const struct view item = add_item(list, "outlier");
        const char *address = address_range_text(list.arena, &sender->network);
        view_text(item, "address", address);
        view_count(item, "peak", sender->peak);
        view_count(item, "usual", all.median);
        view_time(item, "time", sender->peak_at);
        view_text(item, "link", CONSOLE_LINK(list.arena, "/sender", "address", address));
    }
}

static void add_new_crashes(struct call *call, struct view list, int64_t since)
{
    const struct crash_groups groups =
        feedback_crash_groups(call->reader, call->arena, 0, CAUSES_CONSIDERED);
    for (size_t i = 0, added = 0; i < groups.count && added < MAX_CAUSES; i++) {
        const struct crash_group *group = &groups.items[i];
        if (group->first_at < since)
            continue;
        added++;
        const struct view item = add_item(list, "crash");
        view_text(item, "text", summary_of_text(list.arena, group->title, MAX_TITLE_CHARACTERS));
        view_text(item, "version", group->version);
        view_amount(item, "count", group->count, "report", "reports");
        view_text(item, "link", CONSOLE_LINK(list.arena, "/crash-reports", "cause", group->cause));
    }
}

static void add_limits(struct call *call, struct view list)
{
    const struct limit_hit_list hits =
        limit_hits_list(call->site->limit_hits, call->caller->now, call->arena);
    if (!hits.count || hits.items[0].minutes < REPEATED_MINUTES)
        return;
    const struct view item = add_item(list, "limit");
    view_text(item, "address", hits.items[0].address);
    view_amount(item, "count", hits.items[0].refusals, "time", "times");
    view_count(item, "minutes", hits.items[0].minutes);
}

void show_attention(struct call *call, struct view view, const struct attention *attention)
{
    const struct view list = view_list(view, "attention");
    add_warnings(call, list, attention);
    for (size_t i = 0; i < attention->spikes.count; i++)
        console_show_spike(add_item(list, "spike"), &attention->spikes.items[i], attention->range);
    add_outliers(call, list, attention);
    add_new_crashes(call, list, call->caller->now.wall - attention->range->length);
    add_limits(call, list);
    view_flag(view, "needs_attention", list.node->count);
}
