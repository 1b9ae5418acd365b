#include "cli/shared/simulation/live_run.h"

#include "cli/shared/simulation/post_pool.h"
#include "cli/shared/simulation/request_bodies.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

#define MAX_SLEEP SECOND
#define FIRST_BACKOFF (2 * SECOND)
#define MAX_BACKOFF (2 * MINUTE)

enum request_kind {
    REGISTER,
    REPORT,
    LEAVE,
    REQUEST_KINDS,
};

static const struct {
    const char *path;
    const char *next; /* the reply's field that says when to call again */
} requests[REQUEST_KINDS] = {
    [REGISTER] = {"/api/v1/peers", "renew_in"},
    [REPORT] = {"/api/v1/reports", "next_in"},
    [LEAVE] = {"/api/v1/peers/leave"},
};

/* The state of one player's requests. Times are on the steady clock. */
struct player_session {
    struct player *player;
    int64_t due[REQUEST_KINDS];
    int64_t backoff;
    enum request_kind kind; /* of the last request that was started */
    bool busy;
    bool is_registered;  /* a request was accepted since the player last left */
    bool unacknowledged; /* the last report is to be sent again */
};

struct live_state {
    struct simulation *simulation;
    struct post_pool *pool;
    struct player_session *sessions;
    struct log log;
    bool ending; /* the players are leaving */
    bool aborted;
    int64_t accepted[REQUEST_KINDS];
    int64_t deferred; /* replies with Retry-After */
    int64_t failed;
    struct problem last_failure;
    int64_t next_warning_at;
};

static char *make_body(const struct live_state *live, struct player_session *session, int64_t wall)
{
    if (session->kind == LEAVE)
        return request_body_leave(&session->player->id);
    if (session->kind == REGISTER) {
        const struct registration registration =
            player_registration(live->simulation, session->player, wall);
        return request_body_register(&registration);
    }
    if (!session->unacknowledged)
        player_advance(live->simulation, session->player, wall);
    session->unacknowledged = true;
    struct arena arena = {0};
    const struct report report = player_report(live->simulation, session->player, &arena);
    char *body = request_body_report(&report);
    arena_free(&arena);
    return body;
}

/* Returns the session's next request, or REQUEST_KINDS if it has none. */
static enum request_kind next_request(const struct live_state *live,
                                      const struct player_session *session, int64_t wall)
{
    if (session->busy)
        return REQUEST_KINDS;
    if (live->ending || !player_is_online(live->simulation, session->player, wall))
        return session->is_registered ? LEAVE : REQUEST_KINDS;
    return session->is_registered && session->due[REPORT] < session->due[REGISTER] ? REPORT
                                                                                   : REGISTER;
}

/* Returns the milliseconds until another request is due. */
static int64_t start_due_requests(struct live_state *live, struct instant now)
{
    int64_t sleep = MAX_SLEEP;
    for (size_t i = 0; i < live->simulation->count && post_pool_has_free_slot(live->pool); i++) {
        struct player_session *session = &live->sessions[i];
        const enum request_kind kind = next_request(live, session, now.wall);
        if (kind == REQUEST_KINDS)
            continue;
        if (session->due[kind] > now.steady) {
            sleep = MIN(sleep, session->due[kind] - now.steady);
            continue;
        }
        session->kind = kind;
        session->busy = true;
        post_pool_send(live->pool, requests[kind].path, make_body(live, session, now.wall),
                       &session->player->address, session);
    }
    return sleep;
}

static int64_t clamp_interval(int64_t seconds)
{
    return MIN(MAX(seconds, 1), DAY / SECOND) * SECOND;
}

static void handle_failure(struct live_state *live, struct player_session *session,
                           const struct post_reply *reply, int64_t steady)
{
    const bool deferred = reply->retry_after > 0;
    live->deferred += deferred;
    live->failed += !deferred;
    live->last_failure =
        problem_of(PROBLEM_UNAVAILABLE, "%s: %s", requests[session->kind].path,
                   reply->error ? reply->error : "the answer is not a Muster server's");
    /* Give up if no registration has ever been accepted, because the URL is then probably wrong.
     * Also give up if the server stops answering while the players are leaving. */
    live->aborted |= !deferred && (!live->accepted[REGISTER] || (live->ending && !reply->status));
    if (!live->aborted && steady >= live->next_warning_at) {
        log_write(&live->log, LOG_WARNING, "%s", live->last_failure.detail);
        live->next_warning_at = steady + 10 * SECOND;
    }

    /* A report that was refused with a 4xx status is not sent again. */
    if (session->kind == REPORT && reply->status / 100 == 4 && !deferred)
        session->unacknowledged = false;
    session->backoff = MIN(MAX(2 * session->backoff, FIRST_BACKOFF), MAX_BACKOFF);
    const int64_t until =
        steady + (deferred ? clamp_interval(reply->retry_after) : session->backoff);
    for (enum request_kind kind = REGISTER; kind < LEAVE; kind++)
        session->due[kind] = MAX(session->due[kind], until);
}

static void handle_reply(void *owner, const struct post_reply *reply)
{
    struct live_state *live = owner;
    struct player_session *session = reply->context;
    const enum request_kind kind = session->kind;
    const int64_t steady = clock_now(&system_clock).steady;
    const json_t *next = kind == LEAVE ? NULL : json_object_get(reply->body, requests[kind].next);
    session->busy = false;
    /* Leaving is tried only once, because the lease expires anyway. */
    session->is_registered &= kind != LEAVE;
    if (reply->error || (kind != LEAVE && !json_is_integer(next))) {
        handle_failure(live, session, reply, steady);
        return;
    }
    live->accepted[kind]++;
    session->backoff = 0;
    session->unacknowledged &= kind != REPORT;
    session->is_registered = kind != LEAVE;
    if (next)
        session->due[kind] = steady + clamp_interval(json_integer_value(next));
}

static void run_event_loop(struct live_state *live, const struct live_run_options *options,
                           int signals)
{
    const int64_t start = clock_now(&system_clock).steady;
    const int64_t end = options->duration ? start + options->duration : INT64_MAX;
    const int64_t count = (int64_t)live->simulation->count;
    for (int64_t i = 0; i < count; i++)
        live->sessions[i] = (struct player_session){
            .player = &live->simulation->players[i],
            .due = {start + options->registration_ramp * i / count,
                    start + options->report_ramp * i / count},
        };
    while (!live->aborted) {
        struct signalfd_siginfo received;
        const bool signalled = read(signals, &received, sizeof received) > 0;
        if (signalled && live->ending)
            return;
        const struct instant now = clock_now(&system_clock);
        live->ending |= signalled || now.steady >= end;
        const int64_t sleep = start_due_requests(live, now);
        if (live->ending && post_pool_is_idle(live->pool))
            return;
        post_pool_wait(live->pool, (int)(live->ending ? sleep : MIN(sleep, end - now.steady)),
                       signals, handle_reply, live);
    }
}

static struct problem print_summary(const struct live_state *live, const char *url)
{
    printf("%zu simulated peers: %" PRId64 " registrations, %" PRId64 " reports, %" PRId64
           " leavings, %" PRId64 " told to wait, %" PRId64 " failed\n",
           live->simulation->count, live->accepted[REGISTER], live->accepted[REPORT],
           live->accepted[LEAVE], live->deferred, live->failed);
    const bool succeeded = live->accepted[REGISTER] && (live->accepted[REPORT] || !live->failed);
    if (succeeded || !live->last_failure.code)
        return NO_PROBLEM;
    return problem_of(PROBLEM_UNAVAILABLE, "cannot play at %s: %s", url, live->last_failure.detail);
}

struct problem live_run(struct simulation *simulation, const struct live_run_options *options)
{
    struct live_state live = {.simulation = simulation,
                              .log = {stderr, &system_clock, LOG_WARNING}};
    TRY(post_pool_open(options->url, &live.pool));
    sigset_t stop_signals;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);
    const int signals = signalfd(-1, &stop_signals, SFD_NONBLOCK | SFD_CLOEXEC);
    live.sessions = memory_alloc(simulation->count, sizeof *live.sessions);
    if (signals >= 0) {
        run_event_loop(&live, options, signals);
        close(signals);
    }
    post_pool_close(live.pool);
    free(live.sessions);
    return signals < 0 ? problem_of(PROBLEM_UNAVAILABLE, "cannot wait for signals")
                       : print_summary(&live, options->url);
}
