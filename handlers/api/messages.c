/* The welcome message and the message of the day. */
#include "server/messages/messages.h"
#include "handlers/api/operations.h"
#include "handlers/api/protocol.h"
#include "handlers/wire/summary.h"

enum {
    MAX_MESSAGE_BYTES = 4000,
    LONGEST_QUOTED = 120,
};

static const struct type message_type = {TEXT_UP_TO(MAX_MESSAGE_BYTES)};

#define MESSAGE_FIELDS(flags) \
    FIELD(struct messages, welcome, &message_type, flags, "For a player who has just started."), \
        FIELD_AS("message_of_the_day", struct messages, of_the_day, &message_type, flags, \
                 "Empty for none.")

static const struct field reply_fields[] = {MESSAGE_FIELDS(REQUIRED), FIELDS_END};
static const struct field change_fields[] = {MESSAGE_FIELDS(OPTIONAL), FIELDS_END};
static const struct type messages_type = {OBJECT_OF(struct messages, "messages", reply_fields)};

static struct problem get_messages(struct call *call, const void *input UNUSED, void *output)
{
    *(struct messages *)output = messages_read(&call->app->services, call->reader, call->arena);
    return NO_PROBLEM;
}

static const char *describe(struct arena *arena, const char *which, const char *text)
{
    if (!text[0])
        return arena_format(arena, "Cleared %s", which);
    return arena_format(arena, "Set %s to “%s”", which,
                        summary_of_text(arena, text, LONGEST_QUOTED));
}

static const char *summarise(struct arena *arena, const struct messages *messages)
{
    const char *welcome =
        messages->welcome ? describe(arena, "the welcome message", messages->welcome) : "";
    const char *of_the_day =
        messages->of_the_day ? describe(arena, "the message of the day", messages->of_the_day) : "";
    return arena_format(arena, "%s%s%s", welcome, welcome[0] && of_the_day[0] ? ". " : "",
                        of_the_day);
}

static struct problem set_messages(struct call *call, const void *input, void *output)
{
    struct messages *messages = output;
    *messages = *(const struct messages *)input;
    if (!messages->welcome && !messages->of_the_day)
        return problem_in("welcome", PROBLEM_INVALID_FIELD,
                          "give welcome, message_of_the_day or both");
    const char *summary = summarise(call->arena, messages);
    TRY(messages_write(&call->app->services, messages, call->arena));
    call->audit_summary = summary;
    return NO_PROBLEM;
}

const struct operation message_operations[] = {
    {
        .method = "GET",
        .path = "/api/v1/messages",
        .name = "messages",
        .summary = "Get the welcome message and the message of the day",
        .protocol = &api_protocol,
        .on_worker = true,
        .output = &messages_type,
        .run = get_messages,
    },
    {
        .method = "GET",
        .path = "/api/v1/admin/messages",
        .name = "show_messages",
        .summary = "Show the messages that players get",
        .example = "/api/v1/admin/messages",
        .protocol = &api_protocol,
        .role = ROLE_ADMIN,
        .on_worker = true,
        .output = &messages_type,
        .run = get_messages,
    },
    {
        .method = "PUT",
        .path = "/api/v1/admin/messages",
        .name = "set_messages",
        .summary = "Set the welcome message, the message of the day or both",
        .example = "{\"message_of_the_day\": \"Plants are winning\"}",
        .protocol = &api_protocol,
        .role = ROLE_ADMIN,
        .on_worker = true,
        .input = TYPE(OBJECT_OF(struct messages, "messages", change_fields)),
        .output = &messages_type,
        .run = set_messages,
    },
    OPERATIONS_END,
};
