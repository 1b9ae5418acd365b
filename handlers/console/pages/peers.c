/* Searching the registered peers. */
#include "handlers/api/moderation.h"
#include "handlers/console/pages/pages.h"
#include "handlers/portal/portal.h"
#include "handlers/site.h"

struct peers_query {
    struct peer_search search;
    struct slice slice;
    int64_t page;
};

static const struct field fields[] = {
    FIELD_AS("peer", struct peers_query, search.handle, &type_handle, BY_POINTER),
    FIELD_AS("address", struct peers_query, search.range, &type_address_range, BY_POINTER),
    SLICE_FIELDS(struct peers_query),
    PAGE_FIELD(struct peers_query),
    FIELDS_END,
};
static const struct type query_type = {OBJECT_OF(struct peers_query, "query", fields)};

CONSOLE_HANDLER(peers_page)
{
    const struct view view = console_start(call, "peers", "Peers");
    struct peers_query query = {0};
    if (!console_read_query(call, view, &query_type, &query))
        return page_render(call, "console/peers", view);
    query.search.slice = query.slice;
    query.search.skip = (MAX(query.page, 1) - 1) * CONSOLE_PAGE_ROWS;
    query.search.max = CONSOLE_PAGE_ROWS;
    struct peer_matches found =
        peers_search(call->app->peers, &query.search, call->caller->now, call->arena);
    const int64_t first =
        (int64_t)page_add_pager(call, view, query.page, (size_t)found.total, CONSOLE_PAGE_ROWS);
    if (first != query.search.skip) { /* the page is past the end, and stands for the last */
        query.search.skip = first;
        found = peers_search(call->app->peers, &query.search, call->caller->now, call->arena);
    }
    view_amount(view, "total", found.total, "peer", "peers");
    view_flag(view, "has_peers", found.peers.count);
    const struct view rows = view_list(view, "peers");
    for (size_t i = 0; i < found.peers.count; i++) {
        const struct listed_peer *peer = &found.peers.items[i];
        const struct view row = view_item(rows);
        console_show_address(row, &peer->address);
        console_show_peer(row, peer->handle);
        view_integer(row, "port", peer->port);
        view_text(row, "channel", peer->channel.shown);
        view_text(row, "version", console_version(call->arena, &peer->version));
        view_text(row, "country",
                  peer->country
                      ? countries_name(&call->site->portal->countries, call->arena, peer->country)
                      : NULL);
        view_time(row, "time", peer->expires);
    }
    return page_render(call, "console/peers", view);
}
