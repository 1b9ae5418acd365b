#include "http/exchange.h"

#include "base/types/networks.h"
#include "http/forwarded.h"
#include "http/streams/upgrade.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    /* A refused body up to this size is read, which keeps the connection open. */
    SMALL_BODY = 64 * 1024,
    /* No reply can be sent in the middle of a chunked body, so one that is too large is read to its
     * end and discarded. The connection is closed once this much has been discarded. */
    MAX_DROPPED = 64 * 1024 * 1024,
    PIECE_SIZE = 512 * 1024,
    STREAM_BLOCK_SIZE = 128 * 1024,
};

struct deferred {
    void (*undo)(void *context);
    void *context;
};

struct exchange {
    struct request request; /* first */
    struct exchanges *all;
    struct MHD_Connection *handle;
    struct connection *connection;
    struct request_head head;
    struct problem *refusal;
    int64_t body_held; /* of limits.body_memory */
    int64_t reply_held;
    size_t dropped;
    size_t piece_sent; /* the bytes of a stream's current piece that have been passed on */
    bool suspended;
    bool is_admitted;
    ARRAY_OF(struct deferred) deferred;
};

struct MHD_Connection *exchange_handle(const struct request *request)
{
    return ((const struct exchange *)request)->handle;
}

const struct request_head *exchange_head(const struct request *request)
{
    return &((const struct exchange *)request)->head;
}

static struct connection *connection_of(struct MHD_Connection *handle)
{
    return MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void refuse(struct exchange *exchange, struct problem problem)
{
    if (exchange->refusal)
        return;
    exchange->refusal = arena_alloc(&exchange->request.arena, 1, sizeof problem);
    *exchange->refusal = problem;
}

static void refuse_as_too_large(struct exchange *exchange)
{
    const char *setting = exchange->request.body_limit_setting;
    refuse(exchange,
           problem_of(PROBLEM_TOO_LARGE, "the body is larger than the limit of %zu bytes%s",
                      exchange->request.body_limit,
                      setting ? arena_format(&exchange->request.arena, " (%s)", setting) : ""));
}

static struct problem hold_body(struct exchange *exchange, size_t size)
{
    const struct request *request = &exchange->request;
    return body_pool_hold(exchange->all->request_bodies, exchange->all->connections.limits,
                          &request->caller, &exchange->body_held, size, request->has_token);
}

/* Only the reply to a request that changed nothing may be refused, since the caller can ask again.
 */
static struct problem hold_reply(struct exchange *exchange, size_t size)
{
    const struct request *request = &exchange->request;
    return body_pool_hold(exchange->all->reply_bodies, exchange->all->connections.limits,
                          &request->caller, &exchange->reply_held, size,
                          request->has_token || !request->only_reads);
}

/* Applies the request's conditions and the limit on memory. Either may replace the reply with a
 * refusal. */
static void finish_reply(struct exchange *exchange)
{
    struct request *request = &exchange->request;
    struct reply *reply = &request->reply;
    struct problem problem = conditions_apply(&exchange->head.conditions, request);
    if (!problem.code && reply->body.length > UNCOUNTED_BODY_SIZE)
        problem = hold_reply(exchange, reply->body.length);
    if (!problem.code)
        return;
    if (reply->file.length)
        close(reply->file.file);
    buffer_free(&reply->body);
    *reply = (struct reply){0};
    exchange->all->handler.refuse(exchange->all->handler.context, request, &problem);
}

/* libmicrohttpd calls this whenever it can send more of a stream, and again after a resume. */
static ssize_t read_stream(void *context, uint64_t position, char *block, size_t size)
{
    (void)position;
    struct exchange *exchange = context;
    struct reply *reply = &exchange->request.reply;
    if (exchange->suspended) {
        exchange->all->suspended--;
        exchange->suspended = false;
        connection_enter(&exchange->all->connections, exchange->connection, PHASE_TRANSFERRING);
        if (!reply->body.length)
            return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    if (exchange->all->closed)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    if (exchange->piece_sent == reply->body.length) {
        exchange->piece_sent = reply->body.length = 0;
        request_suspend(&exchange->request);
        reply->stream.next(reply->stream.context);
        return 0;
    }
    const size_t length = MIN(size, reply->body.length - exchange->piece_sent);
    memcpy(block, reply->body.data + exchange->piece_sent, length);
    exchange->piece_sent += length;
    return (ssize_t)length;
}

static void hand_over(void *context, struct MHD_Connection *handle UNUSED, void *state UNUSED,
                      const char *early, size_t early_length, MHD_socket socket,
                      struct MHD_UpgradeResponseHandle *upgraded)
{
    struct exchange *exchange = context;
    connection_enter(&exchange->all->connections, exchange->connection, PHASE_UNTIMED);
    struct upgrade upgrade = {socket, .handle = upgraded};
    buffer_add(&upgrade.early, early, early_length);
    exchange->request.reply.upgrade.take(exchange->request.reply.upgrade.context, upgrade);
}

static struct MHD_Response *response_of(struct exchange *exchange)
{
    struct reply *reply = &exchange->request.reply;
    if (reply->upgrade.take)
        return MHD_create_response_for_upgrade(hand_over, exchange);
    if (reply->stream.length)
        return MHD_create_response_from_callback((uint64_t)reply->stream.length, STREAM_BLOCK_SIZE,
                                                 read_stream, exchange, NULL);
    const struct reply_file part = reply->file;
    if (!part.length)
        return MHD_create_response_from_buffer(reply->body.length, reply->body.data,
                                               MHD_RESPMEM_PERSISTENT);
    struct MHD_Response *response = MHD_create_response_from_fd_at_offset64(
        (uint64_t)part.length, part.file, (uint64_t)part.offset);
    if (!response)
        close(part.file);
    return response;
}

static enum MHD_Result send_reply(struct exchange *exchange)
{
    struct reply *reply = &exchange->request.reply;
    struct exchanges *all = exchange->all;
    if (reply->is_withheld)
        return MHD_NO;
    finish_reply(exchange);
    exchange->connection->sending_file = reply->file.length > 0;
    reply_counts_add(&all->reply_counts, all->handler.name(&exchange->request), reply->status);
    connection_enter(&all->connections, exchange->connection, PHASE_TRANSFERRING);
    struct MHD_Response *response = response_of(exchange);
    if (!response)
        return MHD_NO;
    for (size_t i = 0; i < reply->headers.count; i++)
        MHD_add_response_header(response, reply->headers.items[i].name,
                                reply->headers.items[i].value);
    if (all->draining && !reply->upgrade.take)
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
    const enum MHD_Result result = MHD_queue_response(exchange->handle, reply->status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result answer(struct exchange *exchange)
{
    const struct http_handler *handler = &exchange->all->handler;
    exchange->request.caller.now = clock_now(exchange->all->clock);
    if (exchange->refusal)
        handler->refuse(handler->context, &exchange->request, exchange->refusal);
    else
        handler->answer(handler->context, &exchange->request);
    return exchange->suspended ? MHD_YES : send_reply(exchange);
}

static void await_body(struct exchange *exchange)
{
    connection_enter(&exchange->all->connections, exchange->connection,
                     exchange->request.has_token ? PHASE_TRANSFERRING : PHASE_READING);
}

static enum MHD_Result admit(struct exchange *exchange)
{
    struct exchanges *all = exchange->all;
    struct request *request = &exchange->request;
    struct connection *connection = exchange->connection;
    const struct request_head *head = &exchange->head;
    const struct trusted_proxies proxies =
        connection_limits_options(all->connections.limits)->proxies;
    request->caller =
        (struct caller){forwarded_client(proxies, &connection->address, head->forwarded_for),
                        clock_now(all->clock)};
    request->is_relayed = head->forwarded_for
                              ? forwarded_is_relayed(proxies, &connection->address,
                                                     head->forwarded_for, &request->caller.address)
                              : head->names_client;

    struct problem problem = all->handler.admit(all->handler.context, request);
    if (exchange->suspended)
        return MHD_YES;
    exchange->is_admitted = true;
    if (!problem.code && !address_equal(&connection->address, &request->caller.address))
        problem = connection_begin_proxied(&all->connections, connection, &request->caller.address);
    connection->served |= !problem.limit;
    if (!problem.code && head->conditions.if_match)
        problem = conditions_admit(&head->conditions, request);
    await_body(exchange);
    if (head->fault)
        refuse(exchange, problem_of(PROBLEM_MALFORMED, "%s", head->fault));
    else if (problem.code)
        refuse(exchange, problem);
    else if (head->length > 0 && (uint64_t)head->length > request->body_limit)
        refuse_as_too_large(exchange);

    if (!exchange->refusal ||
        (!head->fault && !head->chunked && !head->awaits_continue && head->length <= SMALL_BODY))
        return MHD_YES;
    /* A reply at this point closes the connection while the caller may still be sending. */
    linger_hold(&all->linger, connection->socket, network_wide(&request->caller.address));
    return answer(exchange);
}

static enum MHD_Result take_upload(struct exchange *exchange, const char *upload, size_t size)
{
    struct request *request = &exchange->request;
    /* The start of a refused body is kept, because the refusal is written in the same format. */
    const size_t total = request->body.length + size;
    if (exchange->dropped || total > (exchange->refusal ? SMALL_BODY : request->body_limit)) {
        refuse_as_too_large(exchange);
    } else {
        const struct problem problem = hold_body(exchange, total);
        if (!problem.code) {
            buffer_add(&request->body, upload, size);
            return MHD_YES;
        }
        refuse(exchange, problem);
    }
    exchange->dropped += size;
    return exchange->dropped > MAX_DROPPED && !request->in_pieces ? MHD_NO : MHD_YES;
}

static void note_resumed(struct exchange *exchange)
{
    if (!exchange->suspended)
        return;
    exchange->all->suspended--;
    exchange->suspended = false;
    await_body(exchange);
}

void *exchange_begin(void *context, const char *target, struct MHD_Connection *handle)
{
    (void)context;
    connection_of(handle)->in_head = true;
    head_prepare(handle, target);
    return NULL;
}

static struct exchange *create_exchange(struct exchanges *all, struct MHD_Connection *handle,
                                        const char *method, const char *target,
                                        const char *protocol)
{
    struct request_memory memory = spares_take(&all->spares);
    struct exchange *exchange = arena_alloc(&memory.arena, 1, sizeof *exchange);
    exchange->all = all;
    exchange->handle = handle;
    exchange->connection = connection_of(handle);
    exchange->connection->in_head = false;
    exchange->head = head_read(handle, target, protocol, &memory.arena);
    exchange->request.arena = memory.arena;
    exchange->request.body = memory.body;
    exchange->request.reply.body = memory.reply_body;
    exchange->request.method = method;
    exchange->request.path = exchange->head.path;
    exchange->request.reply.status = 200;
    all->in_progress++;
    return exchange;
}

enum MHD_Result exchange_advance(void *context, struct MHD_Connection *handle, const char *target,
                                 const char *method, const char *protocol, const char *upload,
                                 size_t *upload_size, void **state)
{
    struct exchanges *all = context;
    struct exchange *exchange = *state;
    if (all->closed && !(exchange && exchange->suspended))
        return MHD_NO;
    if (!exchange) {
        if (!head_check_size(handle))
            return MHD_NO;
        *state = exchange = create_exchange(all, handle, method, target, protocol);
        return admit(exchange);
    }
    note_resumed(exchange);
    if (!exchange->is_admitted)
        return admit(exchange);
    if (*upload_size && exchange->request.in_pieces &&
        exchange->request.body.length >= PIECE_SIZE) {
        /* libmicrohttpd offers `upload` again after the resume. */
        all->handler.take_piece(all->handler.context, &exchange->request);
        return MHD_YES;
    }
    if (*upload_size) {
        const size_t size = *upload_size;
        *upload_size = 0;
        return take_upload(exchange, upload, size);
    }
    return answer(exchange);
}

void exchange_end(void *context, struct MHD_Connection *handle, void **state,
                  enum MHD_RequestTerminationCode reason)
{
    (void)handle;
    (void)reason;
    struct exchanges *all = context;
    struct exchange *exchange = *state;
    if (!exchange)
        return;
    *state = NULL;
    note_resumed(exchange);
    all->in_progress--;
    if (exchange->body_held || exchange->reply_held) {
        hold_body(exchange, 0);
        hold_reply(exchange, 0);
    }
    exchange->connection->sending_file = false;
    connection_end_proxied(&all->connections, exchange->connection);
    connection_enter(&all->connections, exchange->connection, PHASE_READING);
    for (size_t i = exchange->deferred.count; i--;)
        exchange->deferred.items[i].undo(exchange->deferred.items[i].context);
    const struct request *request = &exchange->request; /* which lies in its own arena */
    spares_put(&all->spares,
               (struct request_memory){request->arena, request->body, request->reply.body});
}

void request_reply_header(struct request *request, const char *name, const char *value)
{
    *ARENA_PUSH(&request->arena, request->reply.headers) = (struct reply_header){name, value};
}

void request_defer(struct request *request, void (*undo)(void *context), void *context)
{
    struct exchange *exchange = CONTAINER_OF(request, struct exchange, request);
    *ARENA_PUSH(&request->arena, exchange->deferred) = (struct deferred){undo, context};
}

void request_refuse(struct request *request, struct problem problem)
{
    refuse(CONTAINER_OF(request, struct exchange, request), problem);
}

void request_suspend(struct request *request)
{
    struct exchange *exchange = CONTAINER_OF(request, struct exchange, request);
    exchange->suspended = true;
    exchange->all->suspended++;
    connection_enter(&exchange->all->connections, exchange->connection, PHASE_UNTIMED);
    MHD_suspend_connection(exchange->handle);
}

void request_resume(struct request *request)
{
    /* The request may be gone as soon as it is resumed. */
    struct exchanges *all = CONTAINER_OF(request, struct exchange, request)->all;
    MHD_resume_connection(exchange_handle(request));
    if (!atomic_exchange(&all->woken, true))
        eventfd_write(all->wake, 1);
}
