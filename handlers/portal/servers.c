/* The page of the server list. */
#include "handlers/api/servers.h"
#include "base/text/escape.h"
#include "base/types/address_text.h"
#include "handlers/portal/operations.h"
#include "handlers/portal/page.h"
#include "handlers/portal/portal.h"
#include "handlers/site.h"

enum {
    PAGE_SIZE = 50,
};

struct servers_page_input {
    struct server_query query;
    int64_t page;
};

static const struct field input_fields[] = {
    SERVER_QUERY_FIELDS(struct servers_page_input),
    PAGE_FIELD(struct servers_page_input),
    FIELDS_END,
};

/* Returns the page's query with one more parameter. `query` is from page_query(). */
static const char *query_with(struct arena *arena, const char *query, const char *name,
                              const char *value)
{
    struct buffer link = {0};
    buffer_add_text(&link, query);
    buffer_add_char(&link, query[0] ? '&' : '?');
    buffer_add_text(&link, name);
    buffer_add_char(&link, '=');
    escape_url(&link, span_of(value));
    return view_take(arena, &link);
}

/* `query` is what a link to a narrower list starts with. */
static void show_server(struct call *call, struct view view, const struct listed_server *server,
                        const char *query)
{
    struct arena *arena = call->arena;
    const struct server_listing *listing = &server->listing;
    view_text(view, "name", listing->name.shown);
    view_count(view, "players", listing->players);
    view_text(view, "max_players",
              listing->max_players ? view_grouped(arena, listing->max_players) : NULL);
    view_flag(view, "is_full", listing->max_players && listing->players >= listing->max_players);
    view_text(view, "server_channel", server->channel.shown);
    view_text(view, "server_version",
              version_format(&server->version, arena_alloc(arena, VERSION_TEXT_SIZE, 1)));
    view_text(view, "country_name",
              countries_name(&call->site->portal->countries, arena, server->place.country));
    if (server->address)
        view_format(view, "address", address_is_ipv4(server->address) ? "%s:%u" : "[%s]:%u",
                    address_text(arena, server->address), *server->port);
    else
        view_text(view, "address", NULL);

    const struct view properties = view_list(view, "properties");
    for (size_t i = 0; i < listing->properties.count; i++) {
        const struct listing_property *property = &listing->properties.items[i];
        const struct view item = view_item(properties);
        const char *value = value_format(property->value, arena_alloc(arena, VALUE_NUMBER_SIZE, 1));
        view_text(item, "name", property->name);
        view_text(item, "value", value);
        view_text(item, "link",
                  query_with(arena, query, "property",
                             arena_format(arena, "%s:%s", property->name, value)));
    }
}

/* Each property that is asked for gets a link to the list without it. */
static void show_chosen_properties(struct call *call, struct view view,
                                   const struct server_query *query)
{
    const struct view chosen = view_list(view, "chosen");
    for (size_t i = 0; i < query->properties.count; i++) {
        const char *link = page_query(call, "page,property", NULL, NULL);
        for (size_t j = 0; j < query->properties.count; j++)
            if (j != i)
                link = query_with(call->arena, link, "property", query->properties.items[j]);
        const struct view item = view_item(chosen);
        view_text(item, "text", query->properties.items[i]);
        view_text(item, "link", link);
    }
}

static void show_form(struct call *call, struct view view, const struct server_query *query)
{
    static const char *const labels[SERVER_ORDERS] = {"Most players", "Name", "Nearest"};
    const struct slice *slice = &query->slice;
    struct arena *arena = call->arena;
    view_text(view, "q", query->words);
    view_text(view, "channel", slice->channel.shown);
    view_text(view, "version",
              slice->version.count
                  ? version_format(&slice->version, arena_alloc(arena, VERSION_TEXT_SIZE, 1))
                  : NULL);
    view_text(view, "country",
              place_country_code(slice->country, arena_alloc(arena, PLACE_COUNTRY_SIZE, 1)));
    view_flag(view, "is_filtered",
              slice->channel.key || slice->version.count || slice->country ||
                  query->properties.count || (query->words && query->words[0]));
    page_add_hidden(call, view, "page,q,channel,version,country");
    show_chosen_properties(call, view, query);

    const struct view orders = view_list(view, "orders");
    for (enum server_order order = 0; order < SERVER_ORDERS; order++) {
        const struct view item = view_item(orders);
        view_text(item, "label", labels[order]);
        view_flag(item, "current", order == query->order);
        view_text(item, "link",
                  page_query(call, "page,sort", "sort", type_server_order.choices[order]));
    }
}

/* A search stops at the end of its page, so the pager knows only whether there is another page. */
static void show_pager(struct call *call, struct view view, size_t current, bool has_more)
{
    const char *previous = arena_format(call->arena, "%zu", current - 1);
    const char *next = arena_format(call->arena, "%zu", current + 1);
    view_flag(view, "has_pages", current > 1 || has_more);
    view_count(view, "page", (int64_t)current);
    view_text(view, "previous", current > 1 ? page_query(call, "page", "page", previous) : NULL);
    view_text(view, "next", has_more ? page_query(call, "page", "page", next) : NULL);
}

static uint32_t visitor_cell(const struct call *call)
{
    return geo_locate(call->app->services.geo, &call->caller->address).cell;
}

static struct problem get_servers(struct call *call, const void *input, void *output UNUSED)
{
    const struct servers_page_input *asked = input;
    const size_t current = (size_t)MAX(asked->page, 1);
    struct server_page page;
    TRY(server_list_search(call->app->server_list, &asked->query, call->caller,
                           (current - 1) * PAGE_SIZE, PAGE_SIZE, call->arena, &page));

    const struct view view = page_start(call, "servers", "Servers");
    view_flag(view, "has_servers", page.listed);
    view_amount(view, "listed", page.listed, "server is", "servers are");
    view_text(view, "listed_count", view_grouped(call->arena, page.listed));
    view_text(view, "matched", view_grouped(call->arena, page.matched));
    view_flag(view, "has_more", page.has_more);
    view_flag(view, "is_unplaced",
              asked->query.order == SERVERS_BY_DISTANCE && visitor_cell(call) == PLACE_NOWHERE);
    show_form(call, view, &asked->query);
    show_pager(call, view, current, page.has_more);
    view_flag(view, "has_rows", page.servers.count);
    const struct view rows = view_list(view, "rows");
    const char *query = page_query(call, "page", NULL, NULL);
    for (size_t i = 0; i < page.servers.count; i++)
        show_server(call, view_item(rows), &page.servers.items[i], query);
    return page_render(call, "servers", view);
}

/* The order by distance depends on the visitor's address, which no header names. */
static struct problem decode_request(struct call *call)
{
    TRY(page_protocol.decode(call));
    if (((const struct servers_page_input *)call->input)->query.order == SERVERS_BY_DISTANCE)
        page_vary(call, "*", arena_format(call->arena, "%u", visitor_cell(call)));
    return NO_PROBLEM;
}

static const struct protocol servers_protocol = PAGE_PROTOCOL(decode_request);

const struct operation server_page_operations[] = {
    {.method = "GET",
     .path = "/servers",
     .name = "servers",
     .protocol = &servers_protocol,
     .on_worker = true,
     .input = TYPE(OBJECT_OF(struct servers_page_input, "query", input_fields)),
     .run = get_servers},
    OPERATIONS_END,
};
