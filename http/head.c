#include "http/head.h"

#include <gnutls/gnutls.h>
#include <sys/socket.h>

enum {
    RECORD_SIZE = 64, /* what libmicrohttpd takes from the pool for a header or a query's value */
    REPLY_HEAD_SIZE = 1536,
    MAX_QUERY_VALUES = 300, /* more never fit in the pool */
};

/* The reply is written directly, because the pool may have no space left for its headers. */
static void send_too_large(struct MHD_Connection *handle)
{
    static const char reply[] =
        "HTTP/1.1 431 Request Header Fields Too Large\r\n"
        "Connection: close\r\n"
        "Content-Type: application/problem+json\r\n\r\n"
        "{\"title\":\"Request Header Fields Too Large\",\"status\":431,\"code\":\"too_large\","
        "\"detail\":\"the URL and headers are over the limit of 16 kB, or have too many values. "
        "In a browser, delete this site's cookies\"}\n";
    const union MHD_ConnectionInfo *tls =
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_GNUTLS_SESSION);
    if (tls) {
        gnutls_record_send(tls->tls_session, reply, sizeof reply - 1);
        gnutls_bye(tls->tls_session, GNUTLS_SHUT_WR);
    } else {
        send(MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd, reply,
             sizeof reply - 1, MSG_NOSIGNAL | MSG_DONTWAIT);
    }
}

/* libmicrohttpd copies the first Cookie header into the pool, and adds a record for each cookie.
 * Cookies that other sites on the domain have set would then need a pool of 64 kB. So it is given
 * an empty Cookie header first, and request_cookies() reads the real ones. The footer only keeps
 * that header from being the last record, which version 1.0 expects to point into its own buffer.
 */
void head_prepare(struct MHD_Connection *handle, const char *target)
{
    MHD_set_connection_value(handle, MHD_HEADER_KIND, MHD_HTTP_HEADER_COOKIE, "");
    MHD_set_connection_value(handle, MHD_FOOTER_KIND, "", "");

    /* libmicrohttpd closes the connection without a reply if the query's records fill the pool. */
    size_t values = 1;
    for (const char *next = target; (next = strchr(next, '&')); next++)
        values++;
    if (values > MAX_QUERY_VALUES) {
        send_too_large(handle);
        shutdown(MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
                 SHUT_WR);
    }
}

bool head_check_size(struct MHD_Connection *handle)
{
    const size_t size =
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)->header_size;
    const size_t records =
        (size_t)MHD_get_connection_values(handle, MHD_HEADER_KIND, NULL, NULL) +
        (size_t)MHD_get_connection_values(handle, MHD_GET_ARGUMENT_KIND, NULL, NULL);
    if (size <= MAX_HEAD_SIZE &&
        size + records * RECORD_SIZE + REPLY_HEAD_SIZE <= CONNECTION_POOL_SIZE)
        return true;
    send_too_large(handle);
    return false;
}

/* A header that is a list may be sent as several lines, which the buffers join. */
struct head_reader {
    struct request_head head;
    struct buffer forwarded_for;
    struct buffer if_match;
    struct buffer if_none_match;
    struct buffer range;
};

static void add_to_list(struct buffer *joined, const char **list, const char *value)
{
    if (!*list) {
        *list = value;
        return;
    }
    if (!joined->length)
        buffer_add_text(joined, *list);
    buffer_format(joined, ",%s", value);
    *list = buffer_text(joined);
}

static void move_list(struct buffer *joined, const char **list, struct arena *arena)
{
    if (joined->length)
        *list = arena_text(arena, *list);
    buffer_free(joined);
}

static void read_length(struct request_head *head, struct span text)
{
    const int64_t earlier = head->length;
    text = span_trim(text);
    if (!span_take_digits(&text, &head->length) || text.length ||
        (earlier >= 0 && earlier != head->length))
        head->fault = "Content-Length must be one number";
}

/* The lengths are compared first, since this runs a dozen times for each header. */
#define NAME_IS(text) (name_length == sizeof(text) - 1 && strcasecmp(name, text) == 0)

static enum MHD_Result read_header(void *context, enum MHD_ValueKind kind, const char *name,
                                   size_t name_length, const char *value, size_t value_length)
{
    (void)kind;
    struct head_reader *reader = context;
    struct request_head *head = &reader->head;
    const struct span text = {value, value_length};
    if (NAME_IS("content-length")) {
        read_length(head, text);
    } else if (NAME_IS("transfer-encoding")) {
        if (head->chunked || !span_is(text, "chunked"))
            head->fault = "the only Transfer-Encoding taken is chunked";
        head->chunked = true;
    } else if (NAME_IS("host")) {
        if (head->host)
            head->fault = "a request cannot have two Host headers";
        head->host = value;
    } else if (NAME_IS("expect")) {
        head->awaits_continue = true;
    } else if (NAME_IS("x-forwarded-for")) {
        add_to_list(&reader->forwarded_for, &head->forwarded_for, value);
    } else if (NAME_IS("forwarded") || NAME_IS("x-real-ip")) {
        head->names_client = true;
    } else if (NAME_IS("if-match")) {
        add_to_list(&reader->if_match, &head->conditions.if_match, value);
    } else if (NAME_IS("if-none-match")) {
        add_to_list(&reader->if_none_match, &head->conditions.if_none_match, value);
    } else if (NAME_IS("if-range")) {
        head->conditions.if_range = value;
    } else if (NAME_IS("range")) {
        add_to_list(&reader->range, &head->conditions.range, value);
    } else if (strpbrk(name, " \t")) {
        /* A proxy might read "Content-Length : 5" differently, and so let a request be smuggled. */
        head->fault = "a header's name cannot contain white space";
    }
    return MHD_YES;
}

/* A client that believes it is calling a proxy sends a whole URL (RFC 9112, section 3.2.2). */
static void read_target(struct request_head *head, const char *target, struct arena *arena)
{
    struct span rest = span_of(target);
    head->path = target;
    if (target[0] == '/' || !(span_skip(&rest, "http://") || span_skip(&rest, "https://")))
        return;
    const size_t host_length = strcspn(rest.data, "/");
    head->host = arena_copy(arena, rest.data, host_length);
    head->path = rest.data[host_length] ? rest.data + host_length : "/";
}

struct request_head head_read(struct MHD_Connection *handle, const char *target,
                              const char *protocol, struct arena *arena)
{
    struct head_reader reader = {.head.length = -1};
    struct request_head *head = &reader.head;
    MHD_get_connection_values_n(handle, MHD_HEADER_KIND, read_header, &reader);
    move_list(&reader.forwarded_for, &head->forwarded_for, arena);
    move_list(&reader.if_match, &head->conditions.if_match, arena);
    move_list(&reader.if_none_match, &head->conditions.if_none_match, arena);
    move_list(&reader.range, &head->conditions.range, arena);
    read_target(head, target, arena);
    if (head->chunked && head->length >= 0)
        head->fault = "a request cannot have both Content-Length and Transfer-Encoding";
    if (head->chunked && strcmp(protocol, MHD_HTTP_VERSION_1_0) == 0)
        head->fault = "HTTP/1.0 has no Transfer-Encoding: send Content-Length";
    return *head;
}
