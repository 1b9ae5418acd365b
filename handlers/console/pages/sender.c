/* One address, range or peer: what it has reported, the rules on it, and what can be done. */
#include "base/types/address_text.h"
#include "handlers/api/moderation.h"
#include "handlers/console/pages/pages.h"
#include "handlers/portal/portal.h"
#include "handlers/site.h"

enum {
    MAX_PEERS_SHOWN = 20,
    MAX_REPORTS_SHOWN = 10,
};

struct sender_query {
    struct report_filter filter;
    struct name species; /* only passed on, for the retraction's chart */
};

static const struct field fields[] = {
    FIELD_AS("address", struct sender_query, filter.range, &type_address_range, BY_POINTER),
    FIELD_AS("peer", struct sender_query, filter.peer, &type_handle, BY_POINTER),
    FIELD(struct sender_query, species, &type_name, OPTIONAL),
    FIELDS_END,
};
static const struct type query_type = {OBJECT_OF(struct sender_query, "query", fields)};

static void show_peers(struct call *call, struct view view, const struct senders *all,
                       const char *species)
{
    const struct view rows = view_list(view, "reporters");
    for (size_t i = 0; i < all->senders.count; i++) {
        const struct sender *sender = &all->senders.items[i];
        const struct view row = view_item(rows);
        const char *address = address_range_text(view.arena, &sender->network);
        const char *handle = console_handle(view.arena, sender->peer);
        console_show_peer(row, sender->peer);
        view_text(row, "address", address);
        view_text(row, "address_link", CONSOLE_LINK(view.arena, "/sender", "address", address));
        view_text(row, "country",
                  sender->country
                      ? countries_name(&call->site->portal->countries, view.arena, sender->country)
                      : NULL);
        view_count(row, "peak", sender->peak);
        view_time(row, "time", sender->peak_at);
        view_text(row, "species", sender->species);
        view_text(row, "channel", sender->channel);
        view_count(row, "report_count", sender->reports);
        view_text(row, "retract_link",
                  CONSOLE_LINK(view.arena, "/do/retract", "peer", handle, "species", species));
    }
    view_flag(view, "has_reporters", all->senders.count);
    view_flag(view, "has_several", all->total > 1);
    view_flag(view, "has_unlisted", all->total > (int64_t)all->senders.count);
    view_count(view, "reporter_count", all->total);
    view_count(view, "kept_reports", all->reports);
}

/* Shows the rules that name the sender, and returns whether one of them bans all of it. */
static bool show_own_rules(struct call *call, struct view view, const struct address_range *range,
                           const uint64_t *peer)
{
    const struct rule_set *rule_set = call_rules(call);
    const char *text = range ? address_range_text(view.arena, range) : NULL;
    struct rule_list found = {0};
    const struct rule_list on_range =
        range ? rules_search(rule_set, NULL, text, view.arena) : found;
    bool is_banned = false;
    for (size_t i = 0; i < on_range.count; i++) {
        const struct rule *rule = on_range.items[i];
        *ARENA_PUSH(view.arena, found) = rule;
        is_banned |= rule->kind == RULE_DENY_ADDRESS && !rule->channel &&
                     !(rule->scopes >> SCOPE_PEER & 1) && rule->range.bits <= range->bits;
    }
    for (size_t i = 0; peer && i < rule_set->rules.count; i++) {
        const struct rule *rule = rule_set->rules.items[i];
        if (rule->scopes >> SCOPE_PEER & 1 && !(rule->scopes >> SCOPE_ADDRESS & 1) &&
            rule->peer == *peer)
            *ARENA_PUSH(view.arena, found) = rule;
    }
    show_rules(view, found, 0);
    return is_banned;
}

static void show_sender(struct call *call, struct view view, const struct sender_query *query)
{
    struct arena *arena = call->arena;
    const struct report_filter *filter = &query->filter;
    const char *address = filter->range ? address_range_text(arena, filter->range) : NULL;
    const char *handle = filter->peer ? console_handle(arena, *filter->peer) : NULL;
    const struct report_search search = {*filter};
    const struct senders all = moderation_senders(call->app->report_log, call->reader, &search,
                                                  SENDERS_BY_PEER, 0, MAX_PEERS_SHOWN, arena);
    const struct sender *top = all.senders.count ? &all.senders.items[0] : NULL;
    const char *species = query->species.key ? query->species.shown : NULL;
    show_peers(call, view, &all, species);
    view_text(view, "sender", handle ? handle : address);
    view_flag(view, "is_peer", handle);
    view_count(view, "highest", top ? top->peak : 0);
    view_time(view, "highest_at", top ? top->peak_at : 0);

    const struct peer_matches registered = peers_search(
        call->app->peers, &(struct peer_search){.handle = filter->peer, filter->range, .max = 1},
        call->caller->now, arena);
    view_count(view, "registered", registered.total);
    const struct address_range where =
        registered.peers.count ? address_network_range(&registered.peers.items[0].address)
                               : (struct address_range){.bits = 0};
    const struct address_range *range = filter->range            ? filter->range
                                        : top                    ? &top->network
                                        : registered.peers.count ? &where
                                                                 : NULL;
    const bool is_banned = show_own_rules(call, view, range, filter->peer);
    view_flag(view, "is_banned", is_banned);
    view_text(view, "ban_link",
              range && !is_banned ? CONSOLE_LINK(arena, "/do/add-rule", "kind", "deny_address",
                                                 "value", address_range_text(arena, range))
                                  : NULL);
    view_text(view, "quarantine_link",
              CONSOLE_LINK(arena, "/do/add-rule", "kind", "quarantine", "value",
                           handle ? handle : address));
    view_text(view, "retract_all_link",
              top ? CONSOLE_LINK(arena, "/do/retract", "address", address, "peer", handle,
                                 "species", species)
                  : NULL);
    view_text(view, "reports_link",
              CONSOLE_LINK(arena, "/reports", "address", address, "peer", handle));
    view_text(view, "peers_link",
              CONSOLE_LINK(arena, "/peers", "address", address, "peer", handle));
    if (top) {
        const struct found_reports reports = moderation_reports(
            call->app->report_log, call->reader, &search, 0, MAX_REPORTS_SHOWN, arena);
        show_reports(view, &reports);
    }
}

CONSOLE_HANDLER(sender_page)
{
    const struct view view = console_start(call, "moderation", "Sender");
    struct sender_query query = {0};
    if (console_read_query(call, view, &query_type, &query)) {
        if (!query.filter.range && !query.filter.peer)
            return console_redirect(call, "/moderation");
        show_sender(call, view, &query);
    }
    return page_render(call, "console/sender", view);
}
