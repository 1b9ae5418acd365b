#include "handlers/api/world/common.h"

#include "handlers/api/protocol.h"
#include "handlers/console/console.h"
#include "handlers/core/router.h"
#include "handlers/wire/decode.h"
#include "handlers/wire/encode.h"

const char *world_resolve_alias(const char *path)
{
    return router_path_below(path, "/admin/api") ? path + strlen("/admin") : NULL;
}

static bool is_from_builder_page(const struct call *call)
{
    const char *path = call->request->path;
    const char *inner = router_path_below(path, app_settings(call->app)->server.public_url.path);
    return world_resolve_alias(path) || (inner && world_resolve_alias(inner));
}

static const struct token *identify(struct call *call)
{
    if (!is_from_builder_page(call))
        return call_bearer_token(call);
    return console_comes_from_elsewhere(call) ? NULL : console_identify(call);
}

static struct problem decode_request(struct call *call)
{
    /* Otherwise a page whose session has ended would be given the public's view, and not notice. */
    if (!call->token && is_from_builder_page(call))
        return problem_of(PROBLEM_UNAUTHORIZED, "this needs a session: sign in at /admin/world");
    return api_protocol.decode(call);
}

static const struct node *sent_values(struct call *call)
{
    return api_protocol.sent_values(call);
}

static void encode_reply(struct call *call)
{
    request_reply_header(call->request, "Cache-Control",
                         call->token ? "private, no-cache" : "no-cache");
    api_protocol.encode(call);
}

static void refuse(struct call *call, const struct problem *problem)
{
    api_protocol.refuse(call, problem);
}

const struct protocol world_protocol = {.identify = identify,
                                        .decode = decode_request,
                                        .sent_values = sent_values,
                                        .encode = encode_reply,
                                        .refuse = refuse};

static SCALAR_READER(read_world_name)
{
    struct span text;
    if (!scalar_text(node, &text))
        return false;
    const char *error = world_parse_name(decoder->arena, text, value);
    return !error || decoder_refuse(decoder, error);
}

const struct type type_world_name = {.size = sizeof(const char *),
                                     .read = read_world_name,
                                     .write = scalar_write_text,
                                     .json_type = "string",
                                     .expected = "1 to 64 letters a to z, digits, _ and -"};

static SCALAR_WRITER(write_kind)
{
    encoder_plain_text(encoder,
                       span_of(armorial_words(*(const enum object_kind *)value)->singular));
}

static const struct type kind_type = {
    .size = sizeof(enum object_kind),
    .write = write_kind,
    .json_type = "string",
    .choices = (const char *const[]){"character", "household", "item", "creature", "place", NULL}};

static const struct field object_fields[] = {
    FIELD(struct object, kind, &kind_type, REQUIRED),
    OBJECT_FIELDS,
    FIELDS_END,
};

const struct type type_map_objects = {
    LIST_OF(TYPE(OBJECT_OF(struct object, "object", object_fields)))};

struct viewer world_viewer(const struct call *call)
{
    return (struct viewer){role_allows(call->role, ROLE_BUILDER) ? AUDIENCE_GAME : AUDIENCE_PUBLIC,
                           world_bounds(call)};
}

const struct rectangle *world_bounds(const struct call *call)
{
    return call->token ? call->token->rectangle : NULL;
}
