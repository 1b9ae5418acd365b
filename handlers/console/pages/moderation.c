/* From a part of the population's chart to the senders whose reports counted then. */
#include "handlers/api/moderation.h"
#include "base/types/address_text.h"
#include "handlers/console/pages/pages.h"
#include "handlers/console/species_names.h"
#include "server/moderation/suspects.h"

enum {
    SENDERS_ON_A_PAGE = 10,
    MAX_SUSPECTS = 10,
    MAX_SPECIES_OFFERED = 100,
};

struct moderation_query {
    struct name species;
    const int64_t *from;
    const int64_t *to;
    int64_t page;
};

static const struct field fields[] = {
    FIELD(struct moderation_query, species, &type_name, OPTIONAL),
    FIELD(struct moderation_query, from, &type_time, BY_POINTER),
    FIELD(struct moderation_query, to, &type_end_time, BY_POINTER),
    PAGE_FIELD(struct moderation_query),
    FIELDS_END,
};
static const struct type query_type = {OBJECT_OF(struct moderation_query, "query", fields)};

static void show_sender(struct view row, const struct sender *sender, const struct senders *all,
                        const char *species, const struct rule_set *rule_set)
{
    const char *address = address_range_text(row.arena, &sender->network);
    view_text(row, "address", address);
    view_text(row, "link",
              CONSOLE_LINK(row.arena, "/sender", "address", address, "species", species));
    view_count(row, "population", sender->population);
    view_format(row, "share", "%.1f",
                100 * (double)sender->population / (double)MAX(all->population, 1));
    view_text(row, "species", sender->species);
    view_text(row, "channel", sender->channel);
    view_count(row, "peers", sender->peers);
    view_time(row, "time", sender->peak_at);
    const bool stands_out = sender_stands_out(sender, all);
    view_flag(row, "stands_out", stands_out);
    view_text(row, "style", stands_out ? "s1" : "s0");
    view_flag(row, "is_banned",
              rule_set_find(rule_set, RULE_DENY_ADDRESS,
                            &(struct rule_target){.address = &sender->network.first}));
}

static void show_senders(struct call *call, struct view view, const struct moderation_query *query,
                         int64_t range_from)
{
    /* A report counts until it goes stale, so one from just before the period is part of it. */
    const int64_t from = (query->from ? *query->from : range_from) -
                         settings_report_lifetime(app_settings(call->app));
    const struct report_search search = {{&from, query->to}, .species = query->species};
    const bool is_picked = query->from || query->to;
    view_time(view, "picked_from", is_picked ? (query->from ? *query->from : range_from) : 0);
    view_time(view, "picked_to", query->to ? *query->to : call->caller->now.wall);
    if (!is_picked && !moderation_is_quick(call->reader, &search.filter)) {
        view_flag(view, "needs_period", true);
        return;
    }
    const size_t skip = (size_t)(MAX(query->page, 1) - 1) * SENDERS_ON_A_PAGE;
    struct senders all =
        moderation_senders(call->app->report_log, call->reader, &search, SENDERS_BY_NETWORK, skip,
                           SENDERS_ON_A_PAGE, call->arena);
    const size_t first =
        page_add_pager(call, view, query->page, (size_t)all.total, SENDERS_ON_A_PAGE);
    if (first != skip) /* the page is past the end, and stands for the last */
        all = moderation_senders(call->app->report_log, call->reader, &search, SENDERS_BY_NETWORK,
                                 first, SENDERS_ON_A_PAGE, call->arena);
    view_flag(view, "has_senders", all.senders.count);
    view_amount(view, "sender_count", all.total, "address", "addresses");
    view_count(view, "median", all.median);
    const struct rule_set *rule_set = call_rules(call);
    const struct view rows = view_list(view, "senders");
    for (size_t i = 0; i < all.senders.count; i++)
        show_sender(view_item(rows), &all.senders.items[i], &all, query->species.shown, rule_set);
}

static void show_suspects(struct call *call, struct view view)
{
    const struct suspects all =
        moderation_suspects(call->app->report_log, call->reader, call->arena);
    const struct view rows = view_list(view, "suspects");
    for (size_t i = 0; i < MIN(all.count, MAX_SUSPECTS); i++) {
        const struct suspect *suspect = &all.items[i];
        const struct view row = view_item(rows);
        console_show_address(row, &suspect->address);
        console_show_peer(row, suspect->handle);
        view_text(row, "species", suspect->species);
        view_count(row, "population", suspect->population);
        view_count(row, "median", suspect->median);
    }
    view_flag(view, "has_suspects", all.count);
}

CONSOLE_HANDLER(moderation_page)
{
    const struct view view = console_start(call, "moderation", "Moderation");
    const struct console_range *range = console_show_ranges(call, view);
    const int64_t from = call->caller->now.wall - range->length;
    struct moderation_query query = {0};
    if (!console_read_query(call, view, &query_type, &query))
        query = (struct moderation_query){.page = 0};
    console_resolve_species(call, view, &query.species);

    view_text(view, "chosen_species", query.species.shown);

    struct timeline timeline;
    TRY(console_open_timeline(call, SERIES_POPULATION, from, &timeline));
    const struct spikes spikes = moderation_spikes(&timeline);
    const struct view listed = view_list(view, "spikes");
    for (size_t i = 0; i < spikes.count; i++)
        console_show_spike(view_item(listed), &spikes.items[i], range);
    view_flag(view, "has_spikes", spikes.count);
    const struct series_rows species = timeline_subjects(&timeline, MAX_SPECIES_OFFERED);
    const struct view names = view_list(view, "species_names");
    for (size_t i = 0; i < species.count; i++)
        view_text(names, NULL, species.items[i].subject.shown);

    console_show_population(view, &(struct population_chart){
                                      &timeline, range, query.species.key ? &query.species : NULL,
                                      spikes, query.from, query.to});
    show_senders(call, view, &query, from);
    show_suspects(call, view);
    return page_render(call, "console/moderation", view);
}
