/* The routes by which players and area servers connect. */
#include "base/text/utf8.h"
#include "handlers/api/protocol.h"
#include "handlers/api/world/common.h"
#include "handlers/live/state.h"
#include "handlers/site.h"

#include <inttypes.h>

#define COOKIE "muster_world"

/* It lies in the request's arena, which lasts until the connection is closed. */
struct socket_request {
    struct hub_request request;
    struct hub *hub;
    struct upgrade upgrade;
    struct address address;
    const char *area; /* or NULL for a player */
    int64_t token;
};

static void adopt_socket(struct hub *hub, struct hub_request *handed_over)
{
    struct socket_request request = *CONTAINER_OF(handed_over, struct socket_request, request);
    if (!hub)
        upgrade_close(&request.upgrade);
    else if (request.area)
        connections_add_area(hub, streams_adopt(hub->streams, request.upgrade, true), request.area,
                             request.token);
    else
        connections_add_player(hub, streams_adopt(hub->streams, request.upgrade, false),
                               &request.address);
}

static void take_socket(void *context, struct upgrade upgrade)
{
    struct socket_request *request = context;
    request->upgrade = upgrade;
    hub_submit(request->hub, &request->request);
}

struct area_query {
    const char *name;
};

static const struct field area_fields[] = {
    FIELD(struct area_query, name, &type_world_name, REQUIRED), FIELDS_END};

static struct problem open_socket(struct call *call, const void *input, void *output UNUSED)
{
    TRY(hub_require(call->site->hub));
    const struct socket_request request = {{.run = adopt_socket},
                                           call->site->hub,
                                           .address = call->caller->address,
                                           .area = input ? ((const struct area_query *)input)->name
                                                         : NULL,
                                           .token = call->token ? call->token->id : 0};
    return upgrade_accept(call->request, take_socket, ARENA_CLONE(call->arena, &request));
}

struct polling_query {
    const char *session;
    const int64_t *after;
    int64_t wait;
    struct polling_request *request;
};

#define SESSION_FIELD \
    FIELD(struct polling_query, session, TYPE(TEXT_UP_TO(POLLING_KEY_SIZE - 1)), IN_QUERY)

static const struct field commands_fields[] = {SESSION_FIELD, FIELDS_END};
static const struct field events_fields[] = {
    SESSION_FIELD,
    FIELD(struct polling_query, after, &type_count, BY_POINTER),
    FIELD(struct polling_query, wait, TYPE(INTEGER_FROM(0, 25)), OPTIONAL, NULL, "25"),
    FIELDS_END,
};

static struct problem submit_polling(struct call *call, const void *input UNUSED,
                                     void *output UNUSED)
{
    TRY(hub_require(call->site->hub));
    struct polling_query *query = call->input;
    const bool wants_events = request_is_read(call->request);
    const char *header = request_header(call->request, "Muster-Session");
    const char *named = query->session ? query->session : header;
    const struct node *cookie = node_find(request_cookies(call->request), COOKIE);
    struct polling_request *request = query->request = arena_alloc(call->arena, 1, sizeof *request);
    *request = (struct polling_request){.request.run = polling_run,
                                        .address = call->caller->address,
                                        .may_start = !named,
                                        .commands = utf8_from_saved(call->arena, api_body(call)),
                                        .after = query->after,
                                        .wait = query->wait * SECOND,
                                        .events = wants_events ? &call->request->reply.body : NULL};
    span_copy(named    ? span_of(named)
              : cookie ? cookie->text
                       : span_of(""),
              request->key, sizeof request->key);
    request->completion = call_await(call);
    hub_submit(call->site->hub, &request->request);
    return NO_PROBLEM;
}

static struct problem finish_polling(struct call *call, struct problem problem, void *output)
{
    struct request *http = call->request;
    request_reply_header(http, "Cache-Control", "no-store");
    request_reply_header(http, "Access-Control-Expose-Headers", "Muster-Cursor, Muster-Session");
    if (!request_is_read(http))
        request_reply_header(http, "Access-Control-Allow-Origin", "*");
    if (problem.code)
        return problem;
    const struct polling_request *request = ((const struct polling_query *)call->input)->request;
    if (!output) {
        request_reply_header(http, "Muster-Cursor",
                             arena_format(call->arena, "%" PRId64, request->cursor));
        return NO_PROBLEM;
    }
    ((struct polling_query *)output)->session = request->key;
    request_reply_header(http, "Muster-Session", request->key);
    if (request->may_start)
        request_reply_header(
            http, "Set-Cookie",
            arena_format(call->arena, COOKIE "=%s; Path=%s/world; HttpOnly; SameSite=Strict",
                         request->key, app_settings(call->app)->server.public_url.path));
    return NO_PROBLEM;
}

/* A session limits its own commands, so these are exempt from the limit on requests. */
#define POLLING \
    .protocol = &api_protocol, .is_unlimited = true, .run = submit_polling, \
    .conclude = finish_polling

const struct operation live_operations[] = {
    {.method = "GET",
     .path = "/world/socket",
     .name = "world_socket",
     .protocol = &api_protocol,
     .run = open_socket},
    {
        .method = "GET",
        .path = "/world/area",
        .name = "area_socket",
        .protocol = &api_protocol,
        .role = ROLE_AREA,
        .input = TYPE(OBJECT_OF(struct area_query, "query", area_fields)),
        .run = open_socket,
    },
    {
        POLLING,
        .method = "POST",
        .path = "/world/commands",
        .name = "world_commands",
        .body_limit = 64 * 1024,
        .input = TYPE(OBJECT_OF(struct polling_query, "query", commands_fields)),
        .output = TYPE(OBJECT_OF(struct polling_query, "session", commands_fields)),
    },
    {
        POLLING,
        .method = "GET",
        .path = "/world/events",
        .name = "world_events",
        .input = TYPE(OBJECT_OF(struct polling_query, "query", events_fields)),
        .media_type = TAGS_MEDIA_TYPE "; charset=utf-8",
    },
    OPERATIONS_END,
};
