#include "cli/admin/perform.h"

#include "base/text/escape.h"
#include "cli/admin/print.h"
#include "cli/remote.h"
#include "formats/json/document.h"
#include "handlers/routes.h"
#include "handlers/wire/parse.h"

#include <ctype.h>
#include <stdio.h>

#define DEFAULT_SERVER "http://127.0.0.1:8080"

enum {
    LARGEST_REPLY = 64 * 1024 * 1024,
};

struct message {
    const struct operation *operation;
    struct arena arena;
    const char *path;
    struct buffer query;
    struct buffer body;
};

static const char *field_of(struct arena *arena, const struct option_row *row)
{
    char *name = arena_text(arena, row->name + strspn(row->name, "-"));
    for (char *letter = name; *letter; letter++)
        *letter = (char)(*letter == '-' ? '_' : tolower((unsigned char)*letter));
    return name;
}

/* The server reads numbers and switches from texts too, and words each refusal. */
static void add_value(struct message *message, const char *field, const char *value)
{
    const char *placeholder = strstr(message->path, arena_format(&message->arena, "{%s}", field));
    if (placeholder) {
        struct buffer segment = {0};
        escape_url(&segment, span_of(value));
        message->path =
            arena_format(&message->arena, "%.*s%s%s", (int)(placeholder - message->path),
                         message->path, buffer_text(&segment), strchr(placeholder, '}') + 1);
        buffer_free(&segment);
    } else if (operation_takes_body(message->operation)) {
        document_add_text(&message->body, message->body.length > 1 ? "," : "", field);
        document_add_text(&message->body, ":", value);
    } else {
        buffer_format(&message->query, "%c%s=", message->query.length ? '&' : '?', field);
        escape_url(&message->query, span_of(value));
    }
}

static struct transfer compose(struct message *message, const struct admin_task *task,
                               const struct admin_options *options)
{
    const bool has_body = operation_takes_body(message->operation);
    buffer_add_text(&message->body, has_body ? "{" : "");
    for (const struct option_row *row = task->rows; row->name; row++) {
        const size_t first = offsetof(struct admin_options, values);
        const char *value =
            row->offset >= first ? options->values[(row->offset - first) / sizeof value] : NULL;
        if (value)
            add_value(message, field_of(&message->arena, row), value);
    }
    if (task->kind)
        add_value(message, "kind", task->kind);
    if (options->preview)
        add_value(message, "preview", "true");
    buffer_add_text(&message->body, has_body ? "}" : "");
    return (struct transfer){
        .method = message->operation->method,
        .path = arena_format(&message->arena, "%s%s", message->path, buffer_text(&message->query)),
        .body = {message->body.data, message->body.length},
        .max_reply = LARGEST_REPLY,
    };
}

static struct problem call(struct message *message, const struct admin_task *task,
                           const struct admin_options *options, struct http_client **client)
{
    TRY(remote_open(options->server ? options->server : DEFAULT_SERVER, 0, client));
    struct span reply;
    TRY(http_client_call(*client, compose(message, task, options), &message->arena, &reply));
    if (options->json) {
        printf("%.*s", SPAN_ARGUMENTS(reply));
    } else if (!reply.length) {
        puts("done");
    } else {
        struct node *tree;
        TRY(parse_json(&message->arena, reply, &tree));
        admin_print(&message->arena, tree);
    }
    return NO_PROBLEM;
}

int admin_perform(const struct admin_task *task, const struct admin_options *options)
{
    struct message message = {routes_named(task->operation)};
    message.path = message.operation->path;
    struct http_client *client = NULL;
    const struct problem problem = call(&message, task, options, &client);
    http_client_close(client);
    buffer_free(&message.query);
    buffer_free(&message.body);
    arena_free(&message.arena);
    return options_report(remote_explain(problem, "an admin token"));
}
