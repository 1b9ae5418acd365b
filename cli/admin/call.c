#include "cli/admin/call.h"

#include "base/text/escape.h"
#include "cli/admin/print.h"
#include "cli/shared/remote.h"
#include "formats/json/document.h"
#include "handlers/routes.h"
#include "handlers/wire/parse.h"

#include <ctype.h>
#include <stdio.h>

#define DEFAULT_SERVER "http://127.0.0.1:8080"

enum {
    RETRIES = 3,
    MAX_REPLY_BYTES = 64 * 1024 * 1024,
};

struct admin_request {
    const struct operation *operation;
    struct arena arena;
    const char *path;
    struct buffer query;
    struct buffer body;
};

static const char *field_name(struct arena *arena, const struct option_row *row)
{
    char *name = arena_text(arena, row->name + strspn(row->name, "-"));
    for (char *letter = name; *letter; letter++)
        *letter = (char)(*letter == '-' ? '_' : tolower((unsigned char)*letter));
    return name;
}

/* Puts the value in the path, the body or the query string, wherever the operation takes it. Every
 * value is sent as a string: the server converts numbers and booleans, and reports invalid ones. */
static void add_value(struct admin_request *request, const char *field, const char *value)
{
    const char *placeholder = strstr(request->path, arena_format(&request->arena, "{%s}", field));
    if (placeholder) {
        struct buffer segment = {0};
        escape_url(&segment, span_of(value));
        request->path =
            arena_format(&request->arena, "%.*s%s%s", (int)(placeholder - request->path),
                         request->path, buffer_text(&segment), strchr(placeholder, '}') + 1);
        buffer_free(&segment);
    } else if (operation_takes_body(request->operation)) {
        document_add_text(&request->body, request->body.length > 1 ? "," : "", field);
        document_add_text(&request->body, ":", value);
    } else {
        buffer_format(&request->query, "%c%s=", request->query.length ? '&' : '?', field);
        escape_url(&request->query, span_of(value));
    }
}

static struct transfer build_transfer(struct admin_request *request,
                                      const struct admin_action *action,
                                      const struct admin_options *options)
{
    const bool has_body = operation_takes_body(request->operation);
    buffer_add_text(&request->body, has_body ? "{" : "");
    for (const struct option_row *row = action->rows; row->name; row++) {
        const size_t first = offsetof(struct admin_options, values);
        const char *value =
            row->offset >= first ? options->values[(row->offset - first) / sizeof value] : NULL;
        if (value)
            add_value(request, field_name(&request->arena, row), value);
    }
    if (action->kind)
        add_value(request, "kind", action->kind);
    if (options->preview)
        add_value(request, "preview", "true");
    buffer_add_text(&request->body, has_body ? "}" : "");
    return (struct transfer){
        .method = request->operation->method,
        .path = arena_format(&request->arena, "%s%s", request->path, buffer_text(&request->query)),
        .body = {request->body.data, request->body.length},
        .max_reply = MAX_REPLY_BYTES,
    };
}

static struct problem send_and_print(struct admin_request *request,
                                     const struct admin_action *action,
                                     const struct admin_options *options,
                                     struct http_client **client)
{
    TRY(remote_open(options->server ? options->server : DEFAULT_SERVER, RETRIES, client));
    struct span reply;
    TRY(http_client_call(*client, build_transfer(request, action, options), &request->arena,
                         &reply));
    if (options->json) {
        printf("%.*s", SPAN_ARGUMENTS(reply));
    } else if (!reply.length) {
        puts("done");
    } else {
        struct node *tree;
        TRY(parse_json(&request->arena, reply, &tree));
        admin_print(&request->arena, tree);
    }
    return NO_PROBLEM;
}

int admin_call(const struct admin_action *action, const struct admin_options *options)
{
    struct admin_request request = {routes_named(action->operation)};
    request.path = request.operation->path;
    struct http_client *client = NULL;
    const struct problem problem = send_and_print(&request, action, options, &client);
    http_client_close(client);
    buffer_free(&request.query);
    buffer_free(&request.body);
    arena_free(&request.arena);
    return options_report(remote_explain(problem, "an admin token"));
}
