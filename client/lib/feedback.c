/* libmuster's public functions for the admin's messages, and for crash and bug reports. */
#include "client/lib/calls.h"
#include "client/lib/worker.h"

enum {
    /* The server keeps less, but would refuse a body that is too large as a whole. */
    MAX_TEXT_BYTES = 32 * 1024,
};

static const char *read_messages(json_t *reply, void *context)
{
    struct server_call *call = context;
    const struct muster_messages messages = {call_copy_text(call, reply, "welcome"),
                                             call_copy_any_text(call, reply, "message_of_the_day")};
    call->result = ARENA_CLONE(&call->arena, &messages);
    return messages.welcome ? NULL : "has no messages";
}

typedef void messages_done(void *context, const struct muster_error *error,
                           const struct muster_messages *messages);

static void deliver_messages(const struct server_call *call, const struct muster_error *error)
{
    ((messages_done *)call->done)(call->context, error, call->result);
}

enum muster_status muster_get_messages(struct muster *muster, messages_done *done, void *context)
{
    struct server_call *call =
        call_new(NULL, "/api/v1/messages", deliver_messages, (void (*)(void))done, context);
    call->read = read_messages;
    return call_queue(muster, call);
}

static struct server_call *new_report(const struct muster *muster, const char *path,
                                      muster_done done, void *context)
{
    struct server_call *call =
        call_new("POST", path, call_deliver_nothing, (void (*)(void))done, context);
    call->outlasts_close = true;
    call_add_text(call, "version", muster->check.installed.version.text);
    return call;
}

static void add_start_of(struct server_call *call, const char *name, const char *text)
{
    if (text)
        call_add_text(call, name, arena_copy(&call->arena, text, strnlen(text, MAX_TEXT_BYTES)));
}

enum muster_status muster_report_crash(struct muster *muster, const char *log, const char *comment,
                                       muster_done done, void *context)
{
    if (!log)
        return MUSTER_INVALID;
    struct server_call *call = new_report(muster, "/api/v1/crashes", done, context);
    call_add_text(call, "platform", muster->check.installed.platform.text);
    add_start_of(call, "log", log);
    add_start_of(call, "comment", comment);
    return call_queue(muster, call);
}

enum muster_status muster_report_bug(struct muster *muster, const char *title,
                                     const char *description, muster_done done, void *context)
{
    if (!title)
        return MUSTER_INVALID;
    struct server_call *call = new_report(muster, "/api/v1/bugs", done, context);
    add_start_of(call, "title", title);
    add_start_of(call, "description", description);
    return call_queue(muster, call);
}
