#include "cli/simulation/live.h"

#include "cli/simulation/bodies.h"
#include "cli/simulation/calls.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

#define LONGEST_SLEEP SECOND
#define FIRST_BACKOFF (2 * SECOND)
#define LONGEST_BACKOFF (2 * MINUTE)

enum handoff {
    REGISTER,
    REPORT,
    LEAVE,
    ERRANDS,
};

static const struct {
    const char *path;
    const char *next; /* the reply's field that says when to call again */
} errands[ERRANDS] = {
    [REGISTER] = {"/api/v1/peers", "renew_in"},
    [REPORT] = {"/api/v1/reports", "next_in"},
    [LEAVE] = {"/api/v1/peers/leave"},
};

/* One player's dealings with the server. Times are on the steady clock. */
struct session {
    struct player *player;
    int64_t due[ERRANDS];
    int64_t backoff;
    enum handoff handoff; /* the last that was started */
    bool busy;
    bool present;        /* the server has taken a call since the last leaving */
    bool unacknowledged; /* the last report is to be sent again */
};

struct live {
    struct cast *cast;
    struct calls *calls;
    struct session *sessions;
    struct log log;
    bool ending;
    bool hopeless;
    int64_t taken[ERRANDS];
    int64_t put_off;
    int64_t failed;
    struct problem failure; /* the last */
    int64_t quiet_until;
};

static char *make_body(const struct live *live, struct session *session, int64_t wall)
{
    if (session->handoff == LEAVE)
        return body_of_leaving(&session->player->id);
    if (session->handoff == REGISTER) {
        const struct registration registration =
            cast_registration(live->cast, session->player, wall);
        return body_of_registration(&registration);
    }
    if (!session->unacknowledged)
        cast_advance(live->cast, session->player, wall);
    session->unacknowledged = true;
    struct arena arena = {0};
    const struct report report = cast_report(live->cast, session->player, &arena);
    char *body = body_of_report(&report);
    arena_free(&arena);
    return body;
}

/* What the session does next, or ERRANDS for nothing. */
static enum handoff next_handoff(const struct live *live, const struct session *session,
                                 int64_t wall)
{
    if (session->busy)
        return ERRANDS;
    if (live->ending || !cast_is_playing(live->cast, session->player, wall))
        return session->present ? LEAVE : ERRANDS;
    return session->present && session->due[REPORT] < session->due[REGISTER] ? REPORT : REGISTER;
}

/* Returns how long there is nothing more to start. */
static int64_t start_due_calls(struct live *live, struct instant now)
{
    int64_t sleep = LONGEST_SLEEP;
    for (size_t i = 0; i < live->cast->count && calls_have_room(live->calls); i++) {
        struct session *session = &live->sessions[i];
        const enum handoff handoff = next_handoff(live, session, now.wall);
        if (handoff == ERRANDS)
            continue;
        if (session->due[handoff] > now.steady) {
            sleep = MIN(sleep, session->due[handoff] - now.steady);
            continue;
        }
        session->handoff = handoff;
        session->busy = true;
        calls_post(live->calls, errands[handoff].path, make_body(live, session, now.wall),
                   &session->player->address, session);
    }
    return sleep;
}

static int64_t as_wait(int64_t seconds)
{
    return MIN(MAX(seconds, 1), DAY / SECOND) * SECOND;
}

static void take_failure(struct live *live, struct session *session, const struct answer *answer,
                         int64_t steady)
{
    const bool put_off = answer->retry_after > 0;
    live->put_off += put_off;
    live->failed += !put_off;
    live->failure =
        problem_of(PROBLEM_UNAVAILABLE, "%s: %s", errands[session->handoff].path,
                   answer->failure ? answer->failure : "the answer is not a Muster server's");
    /* A server that has taken nothing is the wrong one, and one that is gone cannot be left. */
    live->hopeless |= !put_off && (!live->taken[REGISTER] || (live->ending && !answer->status));
    if (!live->hopeless && steady >= live->quiet_until) {
        log_write(&live->log, LOG_WARNING, "%s", live->failure.detail);
        live->quiet_until = steady + 10 * SECOND;
    }

    /* A report that was refused for good makes way for a new one. */
    if (session->handoff == REPORT && answer->status / 100 == 4 && !put_off)
        session->unacknowledged = false;
    session->backoff = MIN(MAX(2 * session->backoff, FIRST_BACKOFF), LONGEST_BACKOFF);
    const int64_t until = steady + (put_off ? as_wait(answer->retry_after) : session->backoff);
    for (enum handoff handoff = REGISTER; handoff < LEAVE; handoff++)
        session->due[handoff] = MAX(session->due[handoff], until);
}

static void take_answer(void *owner, const struct answer *answer)
{
    struct live *live = owner;
    struct session *session = answer->context;
    const enum handoff handoff = session->handoff;
    const int64_t steady = clock_now(&system_clock).steady;
    const json_t *next =
        handoff == LEAVE ? NULL : json_object_get(answer->body, errands[handoff].next);
    session->busy = false;
    /* Leaving is tried once: the lease ends by itself. */
    session->present &= handoff != LEAVE;
    if (answer->failure || (handoff != LEAVE && !json_is_integer(next))) {
        take_failure(live, session, answer, steady);
        return;
    }
    live->taken[handoff]++;
    session->backoff = 0;
    session->unacknowledged &= handoff != REPORT;
    session->present = handoff != LEAVE;
    if (next)
        session->due[handoff] = steady + as_wait(json_integer_value(next));
}

static void play(struct live *live, const struct live_plan *plan, int signals)
{
    const int64_t start = clock_now(&system_clock).steady;
    const int64_t end = plan->duration ? start + plan->duration : INT64_MAX;
    const int64_t count = (int64_t)live->cast->count;
    for (int64_t i = 0; i < count; i++)
        live->sessions[i] = (struct session){
            .player = &live->cast->players[i],
            .due = {start + plan->arrivals * i / count, start + plan->first_reports * i / count},
        };
    while (!live->hopeless) {
        struct signalfd_siginfo received;
        const bool signalled = read(signals, &received, sizeof received) > 0;
        if (signalled && live->ending)
            return;
        const struct instant now = clock_now(&system_clock);
        live->ending |= signalled || now.steady >= end;
        const int64_t sleep = start_due_calls(live, now);
        if (live->ending && calls_are_idle(live->calls))
            return;
        calls_wait(live->calls, (int)(live->ending ? sleep : MIN(sleep, end - now.steady)), signals,
                   take_answer, live);
    }
}

static struct problem summarise(const struct live *live, const char *url)
{
    printf("%zu simulated peers: %" PRId64 " registrations, %" PRId64 " reports, %" PRId64
           " leavings, %" PRId64 " told to wait, %" PRId64 " failed\n",
           live->cast->count, live->taken[REGISTER], live->taken[REPORT], live->taken[LEAVE],
           live->put_off, live->failed);
    const bool played = live->taken[REGISTER] && (live->taken[REPORT] || !live->failed);
    if (played || !live->failure.code)
        return NO_PROBLEM;
    return problem_of(PROBLEM_UNAVAILABLE, "cannot play at %s: %s", url, live->failure.detail);
}

struct problem live_play(struct cast *cast, const struct live_plan *plan)
{
    struct live live = {.cast = cast, .log = {stderr, &system_clock, LOG_WARNING}};
    TRY(calls_open(plan->url, &live.calls));
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    const int signals = signalfd(-1, &stops, SFD_NONBLOCK | SFD_CLOEXEC);
    live.sessions = memory_alloc(cast->count, sizeof *live.sessions);
    if (signals >= 0) {
        play(&live, plan, signals);
        close(signals);
    }
    calls_close(live.calls);
    free(live.sessions);
    return signals < 0 ? problem_of(PROBLEM_UNAVAILABLE, "cannot wait for signals")
                       : summarise(&live, plan->url);
}
