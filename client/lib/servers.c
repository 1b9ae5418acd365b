/* libmuster's public functions for the server list. */
#include "base/types/value.h"
#include "client/lib/calls.h"
#include "client/lib/sized.h"
#include "client/lib/worker.h"
#include "formats/json/document.h"

#include <math.h>

enum {
    MAX_LISTING_BYTES = 1024,
};

static bool add_value(struct buffer *out, const struct muster_value *value)
{
    char digits[VALUE_NUMBER_SIZE];
    if (value->kind == MUSTER_STRING && value->string)
        document_add_text(out, "", value->string);
    else if (value->kind == MUSTER_BOOLEAN)
        buffer_add_text(out, value->integer ? "true" : "false");
    else if (value->kind == MUSTER_INTEGER)
        buffer_add_integer(out, value->integer);
    else if (value->kind == MUSTER_NUMBER && isfinite(value->number))
        buffer_add_text(out, value_format(value_of_number(value->number), digits));
    else
        return false;
    return true;
}

static enum muster_status write_listing(struct buffer *out, const struct muster_listing *given)
{
    struct muster_listing listing;
    if (!SIZED_COPY(&listing, given) || !listing.name || listing.players < 0 ||
        listing.max_players < 0 || (listing.property_count && !listing.properties))
        return MUSTER_INVALID;
    document_add_text(out, "{\"name\":", listing.name);
    buffer_format(out, ",\"players\":%d,\"max_players\":%d,\"properties\":{", listing.players,
                  listing.max_players);
    for (size_t i = 0; i < listing.property_count; i++) {
        if (!listing.properties[i].name)
            return MUSTER_INVALID;
        document_add_text(out, i ? "," : "", listing.properties[i].name);
        buffer_add_char(out, ':');
        if (!add_value(out, &listing.properties[i].value))
            return MUSTER_INVALID;
    }
    buffer_add_text(out, "}}");
    return out->length > MAX_LISTING_BYTES ? MUSTER_TOO_LARGE : MUSTER_OK;
}

enum muster_status muster_set_listing(struct muster *muster, const struct muster_listing *listing)
{
    struct buffer json = {0};
    const enum muster_status status = !muster->registration_json ? MUSTER_INVALID
                                      : listing                  ? write_listing(&json, listing)
                                                                 : MUSTER_OK;
    monitor_lock(muster->monitor);
    if (!status && strcmp(buffer_text(&json), buffer_text(&muster->listing)) != 0) {
        const struct buffer before = muster->listing;
        muster->listing = json;
        json = before;
        muster->wants_renewal = true;
        monitor_wake(muster->monitor);
    }
    monitor_unlock(muster->monitor);
    buffer_free(&json);
    return status;
}

static struct muster_value read_value(struct arena *arena, const json_t *value)
{
    if (json_is_string(value))
        return (struct muster_value){MUSTER_STRING,
                                     .string = arena_text(arena, json_string_value(value))};
    if (json_is_number(value))
        return (struct muster_value){json_is_integer(value) ? MUSTER_INTEGER : MUSTER_NUMBER,
                                     json_integer_value(value), json_number_value(value)};
    return (struct muster_value){MUSTER_BOOLEAN, json_is_true(value)};
}

static int read_int(const json_t *object, const char *name, int max)
{
    return (int)MIN(MAX(document_count(object, name), 0), max);
}

static const struct muster_server *read_server(struct server_call *call, const json_t *object)
{
    json_t *map = json_object_get(object, "properties");
    struct muster_property *properties =
        arena_alloc(&call->arena, json_object_size(map), sizeof *properties);
    size_t count = 0;
    const char *name;
    json_t *value;
    json_object_foreach (map, name, value)
        properties[count++] = (struct muster_property){arena_text(&call->arena, name),
                                                       read_value(&call->arena, value)};
    const struct muster_server server = {
        .handle = call_copy_any_text(call, object, "handle"),
        .name = call_copy_any_text(call, object, "name"),
        .players = read_int(object, "players", INT32_MAX),
        .max_players = read_int(object, "max_players", INT32_MAX),
        .properties = properties,
        .property_count = count,
        .address = call_copy_text(call, object, "address"),
        .port = (uint16_t)read_int(object, "port", UINT16_MAX),
        .takes_links = json_is_string(json_object_get(object, "key")),
        .version = call_copy_any_text(call, object, "version"),
        .channel = call_copy_any_text(call, object, "channel"),
        .country = call_copy_text(call, object, "country"),
    };
    return ARENA_CLONE(&call->arena, &server);
}

static const char *read_servers(json_t *reply, void *context)
{
    struct server_call *call = context;
    const json_t *list = json_object_get(reply, "servers");
    const struct muster_server **items =
        arena_alloc(&call->arena, json_array_size(list), sizeof *items);
    for (size_t i = 0; i < json_array_size(list); i++)
        items[i] = read_server(call, json_array_get(list, i));
    const struct muster_servers servers = {items, json_array_size(list),
                                           call_copy_text(call, reply, "next")};
    call->result = ARENA_CLONE(&call->arena, &servers);
    return json_is_array(list) ? NULL : "has no servers";
}

typedef void servers_done(void *context, const struct muster_error *error,
                          const struct muster_servers *servers);

static void deliver_servers(const struct server_call *call, const struct muster_error *error)
{
    ((servers_done *)call->done)(call->context, error, call->result);
}

enum muster_status muster_find_servers(struct muster *muster,
                                       const struct muster_server_query *given, servers_done *done,
                                       void *context)
{
    struct muster_server_query query;
    if ((!SIZED_COPY(&query, given) && given) || (query.property_count && !query.properties))
        return MUSTER_INVALID;
    struct server_call *call =
        call_new(NULL, "/api/v1/servers", deliver_servers, (void (*)(void))done, context);
    call->read = read_servers;
    if (!query.everywhere) {
        call_add_query(call, "version", muster->check.installed.version.text);
        call_add_query(call, "channel", muster->channel);
        call_add_query(call, "default_channel", muster->channel ? NULL : "true");
    }
    call_add_query(call, "q", query.words);
    call_add_query(call, "country", query.country);
    for (size_t i = 0; i < query.property_count; i++)
        call_add_query(call, "property", query.properties[i]);
    call_add_query(call, "sort", query.sort);
    call_add_paging(call, query.limit, query.cursor);
    return call_queue(muster, call);
}
