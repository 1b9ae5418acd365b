/* What the server says about itself. */
#include "handlers/api/openapi.h"
#include "handlers/api/operations.h"
#include "handlers/api/protocol.h"

struct health_reply {
    const char *status;
};

static const struct field health_fields[] = {
    FIELD(struct health_reply, status, &type_text, REQUIRED),
    FIELDS_END,
};

static struct problem check_health(struct call *call, const void *input UNUSED, void *output)
{
    ((struct health_reply *)output)->status = "ok";
    return store_health(call->app->services.store);
}

static struct problem check_readiness(struct call *call, const void *input UNUSED, void *output)
{
    ((struct health_reply *)output)->status = "ok";
    return call->app->is_ready
               ? NO_PROBLEM
               : problem_of(PROBLEM_UNAVAILABLE, "the server is loading or stopping");
}

struct game_description {
    const char *name;
    const char *public_url;
};

static const struct field game_fields[] = {
    FIELD(struct game_description, name, &type_text, REQUIRED, "The setting game.name."),
    FIELD(struct game_description, public_url, &type_text, OPTIONAL,
          "The setting server.public_url, if it is set."),
    FIELDS_END,
};

static struct problem describe_game(struct call *call, const void *input UNUSED, void *output)
{
    const struct settings *settings = app_settings(call->app);
    *(struct game_description *)output =
        (struct game_description){settings->game.name.shown, settings->server.public_url.whole};
    return NO_PROBLEM;
}

static struct problem get_openapi(struct call *call, const void *input UNUSED, void *output UNUSED)
{
    openapi_write(&call->request->reply.body, call->arena, call_public_url(call));
    return NO_PROBLEM;
}

const struct operation server_operations[] = {
    {
        .method = "GET",
        .path = "/healthz",
        .name = "health",
        .summary = "Answer 200 while the server can store, and otherwise 503",
        .protocol = &api_protocol,
        .output = TYPE(OBJECT_OF(struct health_reply, "health", health_fields)),
        .is_unlimited = true,
        .run = check_health,
    },
    {
        .method = "GET",
        .path = "/readyz",
        .name = "readiness",
        .summary = "Answer 200, and 503 only while the server loads or stops",
        .protocol = &api_protocol,
        .output = TYPE(OBJECT_OF(struct health_reply, "health", health_fields)),
        .is_unlimited = true,
        .run = check_readiness,
    },
    {
        .method = "GET",
        .path = "/api/v1/game",
        .name = "get_game",
        .summary = "Get the game's name, and the server's address for players",
        .example = "/api/v1/game",
        .protocol = &api_protocol,
        .output = TYPE(OBJECT_OF(struct game_description, "game", game_fields)),
        .run = describe_game,
    },
    {
        .method = "GET",
        .path = "/api/v1/openapi.json",
        .name = "openapi",
        .summary = "Get this API as an OpenAPI 3.1 document",
        .protocol = &api_protocol,
        .on_worker = true,
        .media_type = "application/json",
        .run = get_openapi,
    },
    OPERATIONS_END,
};
