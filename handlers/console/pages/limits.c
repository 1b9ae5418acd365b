/* The addresses that keep meeting the limits on one address, and the refusals by their cause. */
#include "handlers/api/moderation.h"
#include "handlers/console/pages/pages.h"
#include "handlers/site.h"
#include "handlers/wire/summary.h"
#include "server/rules/limit_factor.h"
#include "server/rules/limit_hits.h"

#include <inttypes.h>

enum {
    SUGGESTED_PEERS = 1000, /* enough for a campus */
};

static const char *limit_label(const char *setting)
{
    static const char *const labels[][2] = {
        {"limits.requests_per_minute", "Requests in a minute"},
        {"limits.downloads_per_address", "Downloads at once"},
        {"limits.connections_per_address", "Connections at once"},
        {"limits.body_memory", "Uploads at once"},
        {"peers.max_per_address", "Peers at one address"},
    };
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (strcmp(labels[i][0], setting) == 0)
            return labels[i][1];
    return NULL;
}

static void show_hit(struct call *call, struct view row, const struct limit_hit *hit,
                     const struct rule_set *rule_set)
{
    struct arena *arena = call->arena;
    view_text(row, "address", hit->address);
    view_text(row, "address_link", CONSOLE_LINK(arena, "/sender", "address", hit->address));
    view_text(row, "label", limit_label(hit->limit));
    view_text(row, "setting", hit->limit);
    view_count(row, "refusals", hit->refusals);
    view_count(row, "minutes", hit->minutes);
    view_time(row, "time", hit->last_at);

    struct address_range range = {0};
    address_parse_range(span_of(hit->address), &range);
    const int64_t factor = limit_factor(call->app->rules, app_settings(call->app), &range.first);
    view_integer(row, "factor", factor > 1 ? factor : 0);
    const struct rule *rule =
        rule_set_find(rule_set, RULE_MAX_PEERS, &(struct rule_target){.address = &range.first});
    const int64_t present = rule ? rule->limit : app_settings(call->app)->peers.max_per_address;
    const int64_t suggested = MAX(2 * MIN(present, INT32_MAX), SUGGESTED_PEERS);
    view_text(row, "raise_link",
              CONSOLE_LINK(arena, "/do/add-rule", "kind", "max_peers", "value",
                           arena_format(arena, "%" PRId64, suggested), "scope",
                           arena_format(arena, "address:%s", hit->address)));
    view_text(row, "ban_link",
              CONSOLE_LINK(arena, "/do/add-rule", "kind", "deny_address", "value", hit->address));
}

static void show_refusals(const struct call *call, struct view view)
{
    const struct view rows = view_list(view, "causes");
    for (enum problem_code code = PROBLEM_MALFORMED; code < PROBLEM_CODES; code++) {
        const int64_t count = call->site->refusals[code];
        if (!count)
            continue;
        const struct view row = view_item(rows);
        view_text(row, "label", summary_label(view.arena, problem_kind(code)->name));
        view_count(row, "count", count);
    }
    view_time(view, "started", call->site->started);
}

CONSOLE_HANDLER(limits_page)
{
    const struct view view = console_start(call, "limits", "Limits");
    const struct limit_hit_list hits =
        limit_hits_list(call->site->limit_hits, call->caller->now, call->arena);
    const size_t first = console_add_pager(call, view, hits.count, CONSOLE_PAGE_ROWS);
    const struct rule_set *rule_set = call_rules(call);
    const struct view rows = view_list(view, "hits");
    for (size_t i = first; i < MIN(hits.count, first + CONSOLE_PAGE_ROWS); i++)
        show_hit(call, view_item(rows), &hits.items[i], rule_set);
    view_flag(view, "has_hits", hits.count);
    show_refusals(call, view);
    return page_render(call, "console/limits", view);
}
