#include "client/lib/calls.h"

#include "base/text/escape.h"
#include "client/lib/worker.h"
#include "formats/json/document.h"

#include <stdlib.h>

enum {
    MAX_CALLS = 64,
    MAX_REPLY_BYTES = 2 * MUSTER_MAX_BYTES,
};

struct server_call *call_new(const char *method, const char *path,
                             void (*deliver)(const struct server_call *call,
                                             const struct muster_error *error),
                             void (*done)(void), void *context)
{
    struct server_call *call = memory_alloc(1, sizeof *call);
    call->method = method;
    call->deliver = deliver;
    call->done = done;
    call->context = context;
    buffer_add_text(&call->path, path);
    return call;
}

void call_add_query(struct server_call *call, const char *name, const char *value)
{
    if (!value)
        return;
    buffer_format(&call->path, "%c%s=", strchr(buffer_text(&call->path), '?') ? '&' : '?', name);
    escape_url(&call->path, span_of(value));
}

void call_add_paging(struct server_call *call, int limit, const char *cursor)
{
    call_add_query(call, "limit", limit ? arena_format(&call->arena, "%d", limit) : NULL);
    call_add_query(call, "cursor", cursor);
}

void call_add_text(struct server_call *call, const char *name, const char *text)
{
    if (text)
        document_add_text(
            &call->body,
            arena_format(&call->arena, "%c\"%s\":", call->body.length ? ',' : '{', name), text);
}

static void free_call(struct server_call *call)
{
    buffer_free(&call->path);
    buffer_free(&call->body);
    arena_free(&call->arena);
    free(call);
}

enum muster_status call_queue(struct muster *muster, struct server_call *call)
{
    if (muster->call_count >= MAX_CALLS) {
        free_call(call);
        return MUSTER_BUSY;
    }
    if (call->body.length)
        buffer_add_char(&call->body, '}');
    muster->call_count++;
    monitor_lock(muster->monitor);
    list_append(&muster->calls, &call->in_queue);
    monitor_wake(muster->monitor);
    monitor_unlock(muster->monitor);
    return MUSTER_OK;
}

static struct server_call *take_first(struct list *calls)
{
    return CONTAINER_OF(list_take_first(calls), struct server_call, in_queue);
}

static struct problem send_call(struct muster *muster, struct server_call *call)
{
    const struct transfer transfer = {.method = call->method,
                                      .path = buffer_text(&call->path),
                                      .body = {call->body.data, call->body.length},
                                      .max_reply = MAX_REPLY_BYTES};
    TRY(http_client_call(muster->client, transfer, &call->arena, &call->bytes));
    return call->read ? worker_read_reply(call->bytes, call->read, call) : NO_PROBLEM;
}

void calls_send_next(struct muster *muster)
{
    struct server_call *call = take_first(&muster->calls);
    if (!muster->closing || call->outlasts_close) {
        monitor_unlock(muster->monitor);
        call->problem = send_call(muster, call);
        monitor_lock(muster->monitor);
    }
    list_append(&muster->answered_calls, &call->in_queue);
}

void call_deliver_nothing(const struct server_call *call, const struct muster_error *error)
{
    ((muster_done)call->done)(call->context, error);
}

void calls_deliver(struct muster *muster)
{
    monitor_lock(muster->monitor);
    struct list answered = muster->answered_calls;
    muster->answered_calls = (struct list){0};
    monitor_unlock(muster->monitor);
    while (answered.first) {
        struct server_call *call = take_first(&answered);
        const struct muster_error error = {"call", problem_kind(call->problem.code)->name,
                                           call->problem.detail, call->problem.retry_after};
        muster->call_count--;
        if (call->problem.code)
            call->result = NULL;
        if (call->done)
            call->deliver(call, call->problem.code ? &error : NULL);
        free_call(call);
    }
}

void calls_free(struct list *calls)
{
    while (calls->first)
        free_call(take_first(calls));
}

const char *call_copy_text(struct server_call *call, const json_t *object, const char *name)
{
    return json_is_string(json_object_get(object, name)) ? call_copy_any_text(call, object, name)
                                                         : NULL;
}

const char *call_copy_any_text(struct server_call *call, const json_t *object, const char *name)
{
    return arena_text(&call->arena, document_text(object, name).data);
}
