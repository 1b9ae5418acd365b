/* Tickets to the live world. */
#include "server/world/tickets.h"

#include "handlers/api/protocol.h"
#include "handlers/api/world/common.h"
#include "handlers/live/hub.h"
#include "handlers/site.h"
#include "handlers/wire/decode.h"

/* Tags carry an id such as 3756 as a number, so a game may send it as one. */
static SCALAR_READER(read_character)
{
    if (node->kind != NODE_INTEGER)
        return type_object_id.read(decoder, type, node, value);
    *(const char **)value =
        property_to_id(decoder->arena, (struct value){VALUE_INTEGER, .integer = node->integer});
    return true;
}

static const struct field request_fields[] = {
    FIELD(
        struct ticket_request, character,
        TYPE(.size = sizeof(const char *), .read = read_character, .expected = "a character's id"),
        OPTIONAL, "Its id. This needs a game token. Without it, the caller is a guest."),
    FIELD(struct ticket_request, name, &type_name, OPTIONAL, "For a new guest's character."),
    FIELD(struct ticket_request, guest_key, TYPE(TEXT_UP_TO(200)), OPTIONAL,
          "For a guest who returns."),
    FIELDS_END,
};

struct ticket_reply {
    struct ticket_request issued;
    const uint16_t *port;
};

#define ISSUED_FIELD(member, ...) FIELD_AS(#member, struct ticket_reply, issued.member, __VA_ARGS__)

static const struct field reply_fields[] = {
    ISSUED_FIELD(ticket, &type_text, REQUIRED, "For {CMD|LOGIN|\"ticket\"}. It works once."),
    ISSUED_FIELD(expires_at, &type_time, REQUIRED),
    ISSUED_FIELD(character, &type_object_id, REQUIRED),
    ISSUED_FIELD(name, &type_name, REQUIRED),
    ISSUED_FIELD(guest_key, &type_text, OPTIONAL, "A guest's secret, for the next visit."),
    FIELD(struct ticket_reply, port, &type_port, BY_POINTER, "Of world.listen, if that is on."),
    FIELDS_END,
};

static struct problem issue_ticket(struct call *call, const void *input, void *output)
{
    struct ticket_reply *reply = output;
    struct ticket_request *request = &reply->issued;
    TRY(hub_require(call->site->hub));
    *request = *(const struct ticket_request *)input;
    request->caller = call->caller;
    if (request->character && !role_allows(call->role, ROLE_GAME))
        return problem_of(call->token ? PROBLEM_FORBIDDEN : PROBLEM_UNAUTHORIZED,
                          "a ticket for a character needs a token of the role game, sent as "
                          "Authorization: Bearer TOKEN");
    if (request->name.key && name_is_blank(&request->name))
        return problem_in("name", PROBLEM_INVALID_FIELD, "name is empty");
    reply->port = hub_port(call->site->hub);
    request_reply_header(call->request, "Cache-Control", "no-store");
    return tickets_issue(call->app->world, call->arena, request);
}

const struct operation ticket_operations[] = {
    {
        .method = "POST",
        .path = "/api/v1/world/tickets",
        .name = "issue_ticket",
        .summary = "Get a ticket to the live world, for a character or as a guest",
        .example = "{\"name\": \"Wren\"}",
        .protocol = &api_protocol,
        .on_worker = true,
        .status = 201,
        .input = TYPE(OBJECT_OF(struct ticket_request, "request", request_fields)),
        .output = TYPE(OBJECT_OF(struct ticket_reply, "ticket", reply_fields)),
        .run = issue_ticket,
    },
    OPERATIONS_END,
};
