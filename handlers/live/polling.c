/* Sessions over HTTP. Events wait in a buffer until a request has fetched them and the next one
 * confirms that, so an answer that is lost on the way is sent again. */
#include "handlers/live/state.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>

#define IDLE_TIME (30 * SECOND) /* without a request for events */

enum {
    MAX_UNREAD_BYTES = 4 * 1024 * 1024,
    MAX_ENDED = 4096, /* sessions that are kept for their last events */
};

struct polling_session {
    struct transport transport;
    struct hub *hub;
    uint64_t hash;
    struct player *player; /* NULL once it has ended */
    struct link in_answerable;
    struct buffer events;
    int64_t confirmed; /* the bytes before `events` */
    int64_t sent;
    struct polling_request *waiting;
    int64_t deadline; /* of that request, or else of the session */
};

static void mark_answerable(struct polling_session *session)
{
    if (session->waiting || session->events.length > MAX_UNREAD_BYTES)
        list_append(&session->hub->answerable, &session->in_answerable);
}

static void add_events(struct transport *transport, struct span bytes)
{
    struct polling_session *session = CONTAINER_OF(transport, struct polling_session, transport);
    if (session->events.length <= MAX_UNREAD_BYTES)
        buffer_add(&session->events, bytes.data, bytes.length);
    mark_answerable(session);
}

static void end(struct transport *transport)
{
    struct polling_session *session = CONTAINER_OF(transport, struct polling_session, transport);
    session->player = NULL;
    session->hub->ended_polling_sessions++;
    if (session->hub->ended_polling_sessions > MAX_ENDED)
        session->deadline = 0;
    mark_answerable(session);
}

static struct problem no_session(void)
{
    return problem_of(
        PROBLEM_NOT_FOUND,
        "there is no such session: it has ended, or it is on another server of the cluster");
}

static void answer(struct polling_session *session)
{
    struct polling_request *request = session->waiting;
    if (!request)
        return;
    session->waiting = NULL;
    session->deadline = session->hub->now + IDLE_TIME;
    buffer_add(request->events, session->events.data, session->events.length);
    request->cursor = session->sent = session->confirmed + (int64_t)session->events.length;
    completion_finish(request->completion,
                      session->player || session->events.length ? NO_PROBLEM : no_session());
}

static void free_session(struct polling_session *session)
{
    struct hub *hub = session->hub;
    answer(session);
    if (session->player)
        live_disconnect(session->player);
    else
        hub->ended_polling_sessions--;
    list_remove(&hub->answerable, &session->in_answerable);
    table_set_pointer(&hub->polling_sessions, session->hash, NULL);
    buffer_free(&session->events);
    free(session);
}

static struct problem start_session(struct hub *hub, struct polling_request *request,
                                    struct polling_session **started)
{
    struct polling_session *session = memory_alloc(1, sizeof *session);
    const struct problem problem =
        live_connect(hub->live, &request->address, session, &session->player);
    if (problem.code) {
        free(session);
        return problem;
    }
    uint8_t bytes[POLLING_KEY_SIZE / 2];
    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2hex(request->key, sizeof request->key, bytes, sizeof bytes);
    session->transport = (struct transport){add_events, end};
    session->hub = hub;
    session->hash = secret_hash_text(&hub->app->services.secret, request->key);
    session->deadline = hub->now + IDLE_TIME;
    table_set_pointer(&hub->polling_sessions, session->hash, session);
    *started = session;
    return NO_PROBLEM;
}

static struct problem take_commands(struct hub *hub, struct polling_session *session,
                                    struct polling_request *request)
{
    if ((!session || !session->player) && !request->may_start)
        return no_session();
    if (!session || !session->player)
        TRY(start_session(hub, request, &session));
    live_receive(session->player, request->commands, true);
    return NO_PROBLEM;
}

static struct problem wait_for_events(struct polling_session *session,
                                      struct polling_request *request)
{
    if (!session)
        return no_session();
    const int64_t after = request->after ? *request->after : session->sent;
    if (after < session->confirmed || after > session->sent)
        return problem_in("after", PROBLEM_INVALID_FIELD,
                          "after must be from %" PRId64 " to %" PRId64
                          ": give the last Muster-Cursor",
                          session->confirmed, session->sent);
    /* A newer request replaces an older one, whose caller has most likely gone. */
    if (session->waiting) {
        session->waiting->cursor = session->confirmed;
        completion_finish(session->waiting->completion, NO_PROBLEM);
    }
    struct buffer *events = &session->events;
    const size_t known = (size_t)(after - session->confirmed);
    events->length -= known;
    if (events->length)
        memmove(events->data, events->data + known, events->length);
    else
        buffer_free(events);
    session->confirmed = after;
    session->waiting = request;
    session->deadline = session->hub->now + request->wait;
    if (events->length || !session->player || !request->wait)
        mark_answerable(session);
    return NO_PROBLEM;
}

void polling_run(struct hub *hub, struct hub_request *handed_over)
{
    struct polling_request *request = CONTAINER_OF(handed_over, struct polling_request, request);
    if (!hub) {
        completion_finish(request->completion,
                          problem_of(PROBLEM_UNAVAILABLE, "the server is stopping"));
        return;
    }
    struct polling_session *session = table_pointer(
        &hub->polling_sessions, secret_hash_text(&hub->app->services.secret, request->key));
    const struct problem problem =
        request->events ? wait_for_events(session, request) : take_commands(hub, session, request);
    if (problem.code || !request->events)
        completion_finish(request->completion, problem);
}

void polling_flush(struct hub *hub)
{
    while (hub->answerable.first) {
        struct polling_session *session =
            CONTAINER_OF(list_take_first(&hub->answerable), struct polling_session, in_answerable);
        if (session->events.length > MAX_UNREAD_BYTES)
            free_session(session);
        else
            answer(session);
    }
}

void polling_sweep(struct hub *hub, bool all)
{
    struct arena arena = {0};
    ARRAY_OF(struct polling_session *) due = {0};
    TABLE_EACH (slot, &hub->polling_sessions)
        if (all || hub->now >= ((struct polling_session *)slot->pointer)->deadline)
            *ARENA_PUSH(&arena, due) = slot->pointer;
    for (size_t i = 0; i < due.count; i++)
        if (due.items[i]->waiting && !all)
            answer(due.items[i]);
        else
            free_session(due.items[i]);
    arena_free(&arena);
}
