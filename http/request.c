/* What a handler can read of a request: headers, the query, cookies and forms. */
#include "base/os/socket_address.h"
#include "base/text/escape.h"
#include "base/types/address_text.h"
#include "http/exchange.h"

enum {
    MAX_HOST_LENGTH = 260,
    FORM_BUFFER_SIZE = 1024, /* bounds the name of a form's field, but not its value */
};

struct pairs {
    struct arena *arena;
    struct node *object;
};

static struct node *collect(struct request *request, enum MHD_ValueKind kind,
                            MHD_KeyValueIterator add)
{
    struct pairs pairs = {&request->arena, node_add(&request->arena, NULL, NULL, NODE_OBJECT)};
    MHD_get_connection_values(exchange_handle(request), kind, add, &pairs);
    return pairs.object;
}

bool request_is_read(const struct request *request)
{
    return strcmp(request->method, "GET") == 0 || strcmp(request->method, "HEAD") == 0;
}

const char *request_header(const struct request *request, const char *name)
{
    return MHD_lookup_connection_value(exchange_handle(request), MHD_HEADER_KIND, name);
}

static bool is_host_and_port(const char *text)
{
    const size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                       "0123456789-._:[]");
    return length && length <= MAX_HOST_LENGTH && !text[length];
}

static const char *local_host_and_port(struct request *request)
{
    const int socket =
        MHD_get_connection_info(exchange_handle(request), MHD_CONNECTION_INFO_CONNECTION_FD)
            ->connect_fd;
    struct socket_address local = {.length = sizeof local.ipv6};
    getsockname(socket, &local.any, &local.length);
    const struct endpoint own = endpoint_of_socket(&local);
    return arena_format(&request->arena, address_is_ipv4(&own.address) ? "%s:%u" : "[%s]:%u",
                        address_text(&request->arena, &own.address), own.port);
}

const char *request_origin(struct request *request)
{
    const char *host = exchange_head(request)->host;
    const char *forwarded = request_header(request, "X-Forwarded-Proto");
    const bool https =
        MHD_get_connection_info(exchange_handle(request), MHD_CONNECTION_INFO_GNUTLS_SESSION) ||
        (forwarded && span_is(span_of(forwarded), "https"));
    return arena_format(&request->arena, "%s://%s", https ? "https" : "http",
                        host && is_host_and_port(host) ? host : local_host_and_port(request));
}

static enum MHD_Result add_argument(void *context, enum MHD_ValueKind kind, const char *name,
                                    const char *value)
{
    (void)kind;
    const struct pairs *query = context;
    const struct span text = unescape_url(query->arena, span_of(value ? value : ""));
    if (span_trim(text).length)
        node_add(query->arena, query->object, unescape_url(query->arena, span_of(name)).data,
                 NODE_TEXT)
            ->text = text;
    return MHD_YES;
}

struct node *request_query(struct request *request)
{
    return collect(request, MHD_GET_ARGUMENT_KIND, add_argument);
}

/* head_prepare() explains why libmicrohttpd's own list of cookies is empty. */
static enum MHD_Result add_cookies(void *context, enum MHD_ValueKind kind, const char *header,
                                   const char *list)
{
    (void)kind;
    const struct pairs *cookies = context;
    if (strcasecmp(header, MHD_HTTP_HEADER_COOKIE) != 0)
        return MHD_YES;
    for (struct span rest = span_of(list), value, name; span_split(&rest, ';', &value);) {
        if (!span_split(&value, '=', &name) || !value.data)
            continue;
        name = span_trim(name);
        value = span_trim(value);
        node_add_text(cookies->arena, cookies->object,
                      arena_copy(cookies->arena, name.data, name.length),
                      arena_copy(cookies->arena, value.data, value.length));
    }
    return MHD_YES;
}

struct node *request_cookies(struct request *request)
{
    return collect(request, MHD_HEADER_KIND, add_cookies);
}

struct form_reader {
    struct arena *arena;
    struct node *form;
    struct node *field;  /* the one that is being read, or NULL */
    struct buffer value; /* its value so far */
};

static void finish_field(struct form_reader *reader)
{
    if (!reader->field)
        return;
    char *text = arena_copy(reader->arena, reader->value.data, reader->value.length);
    size_t length = 0;
    for (size_t i = 0; i < reader->value.length; i++)
        if (text[i] != '\r' || text[i + 1] != '\n')
            text[length++] = text[i];
    text[length] = '\0';
    reader->field->text = (struct span){text, length};
    reader->value.length = 0;
}

/* libmicrohttpd gives a long value in several parts, of which the first has the offset 0. */
static enum MHD_Result add_form_part(void *context, enum MHD_ValueKind kind, const char *name,
                                     const char *file_name, const char *type, const char *encoding,
                                     const char *part, uint64_t offset, size_t size)
{
    (void)kind;
    (void)file_name;
    (void)type;
    (void)encoding;
    struct form_reader *reader = context;
    if (!name)
        return MHD_NO;
    if (offset == 0) {
        finish_field(reader);
        reader->field =
            node_add(reader->arena, reader->form, arena_text(reader->arena, name), NODE_TEXT);
    }
    buffer_add(&reader->value, part, size);
    return MHD_YES;
}

struct problem request_form(struct request *request, struct node **form)
{
    *form = node_add(&request->arena, NULL, NULL, NODE_OBJECT);
    if (!request->body.length)
        return NO_PROBLEM;
    struct form_reader reader = {.arena = &request->arena, .form = *form};
    struct MHD_PostProcessor *parser = MHD_create_post_processor(
        exchange_handle(request), FORM_BUFFER_SIZE, add_form_part, &reader);
    if (!parser)
        return problem_of(PROBLEM_UNSUPPORTED_TYPE,
                          "a form must be sent as application/x-www-form-urlencoded");
    const bool parsed =
        MHD_post_process(parser, request->body.data, request->body.length) == MHD_YES;
    const bool complete = MHD_destroy_post_processor(parser) == MHD_YES;
    finish_field(&reader);
    buffer_free(&reader.value);
    return parsed && complete ? NO_PROBLEM
                              : problem_of(PROBLEM_MALFORMED,
                                           "the form is not valid: it must be NAME=VALUE pairs, "
                                           "percent-encoded and joined by &");
}
