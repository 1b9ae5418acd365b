/* The server list. */
#include "handlers/api/servers.h"

#include "handlers/api/operations.h"
#include "handlers/api/protocol.h"
#include "handlers/wire/bytes.h"
#include "handlers/wire/value.h"

static const struct type players_type = {INTEGER_FROM(0, MAX_LISTED_PLAYERS)};
/* The shortest property takes six bytes, so no listing of a valid size has more. */
static const struct type properties_type = {MAP_OF(struct listing_property, value, &type_value),
                                            .max = MAX_LISTING_BYTES / 6};

static const struct field listing_fields[] = {
    FIELD(struct server_listing, name, &type_name, REQUIRED),
    FIELD(struct server_listing, players, &players_type, OPTIONAL),
    FIELD(struct server_listing, max_players, &players_type, OPTIONAL, "0 for no limit."),
    FIELD(struct server_listing, properties, &properties_type, OPTIONAL,
          "The game's own, such as its map."),
    FIELDS_END,
};

const struct type type_listing = {OBJECT_OF(struct server_listing, "listing", listing_fields)};
const struct type type_search_words = {TEXT_UP_TO(400)};
const struct type type_property_filters = {LIST_OF(TYPE(TEXT_UP_TO(MAX_LISTING_BYTES))), .max = 16};
const struct type type_server_order = {ONE_OF("-players", "name", "distance")};

static const struct field server_fields[] = {
    FIELD_AS("name", struct listed_server, listing.name, &type_name, REQUIRED),
    FIELD_AS("players", struct listed_server, listing.players, &players_type, REQUIRED),
    FIELD_AS("max_players", struct listed_server, listing.max_players, &players_type, REQUIRED),
    FIELD_AS("properties", struct listed_server, listing.properties, &properties_type, REQUIRED),
    FIELD(struct listed_server, handle, &type_handle, REQUIRED, "What a link is opened to."),
    FIELD(struct listed_server, address, &type_address, BY_POINTER, "Null if it is relay only."),
    FIELD(struct listed_server, port, &type_port, BY_POINTER, "Null if it is relay only."),
    FIELD(struct listed_server, key, &type_key, BY_POINTER, "Null if it takes no links."),
    FIELD(struct listed_server, version, &type_version, REQUIRED),
    FIELD(struct listed_server, channel, &type_name, REQUIRED),
    FIELD_AS("country", struct listed_server, place.country, &type_country, OPTIONAL),
    FIELDS_END,
};

struct servers_input {
    struct server_query query;
    bool default_channel;
    struct paging paging;
};

static const struct field input_fields[] = {
    SERVER_QUERY_FIELDS(struct servers_input),
    FIELD(struct servers_input, default_channel, &type_boolean, OPTIONAL,
          "Without `channel`, only the channel of peers that name none."),
    PAGING_FIELDS(struct servers_input),
    FIELDS_END,
};

struct servers_output {
    struct server_page page;
    const char *next;
};

static const struct field output_fields[] = {
    NEXT_FIELD(struct servers_output),
    FIELD_AS("servers", struct servers_output, page.servers,
             TYPE(LIST_OF(TYPE(OBJECT_OF(struct listed_server, "server", server_fields)))),
             REQUIRED),
    FIELDS_END,
};

static struct problem list_servers(struct call *call, const void *input, void *output)
{
    const struct servers_input *asked = input;
    struct servers_output *reply = output;
    const size_t skip = (size_t)asked->paging.cursor;
    const size_t max = (size_t)asked->paging.limit;
    struct server_query query = asked->query;
    if (asked->default_channel)
        query.slice.channel = *settings_channel(app_settings(call->app), &query.slice.channel);
    TRY(server_list_search(call->app->server_list, &query, call->caller, skip, max, call->arena,
                           &reply->page));
    if (reply->page.has_more)
        reply->next = arena_format(call->arena, "%zu", skip + max);
    return NO_PROBLEM;
}

const struct operation server_list_operations[] = {
    {
        .method = "GET",
        .path = "/api/v1/servers",
        .name = "list_servers",
        .summary = "Find the games that peers host",
        .example = "/api/v1/servers?property=map:dm17&sort=distance",
        .protocol = &api_protocol,
        .on_worker = true,
        .input = TYPE(OBJECT_OF(struct servers_input, "query", input_fields)),
        .output = TYPE(OBJECT_OF(struct servers_output, "servers", output_fields)),
        .run = list_servers,
    },
    OPERATIONS_END,
};
