#include "client/lib/peer.h"

#include "client/net/backoff.h"
#include "formats/json/document.h"

#include <sodium.h>

#define NEVER INT64_MAX
#define USUAL_WAIT (6 * MINUTE)
/* The condition's clock may stand still while the machine sleeps. */
#define LONGEST_NAP (10 * SECOND)

struct worker {
    struct muster *muster;
    struct random random;
    int64_t due[DUTIES]; /* steady */
    int64_t failures[DUTIES];
    int64_t intervals[DUTIES]; /* as the server last gave them */
    struct buffer report;      /* kept until it is taken, because the same again counts once */
    struct check_answer told;  /* only its version and `critical` last */
    struct news news;          /* of the duty in hand */
};

static void set_interval(struct worker *worker, enum duty duty, int64_t seconds)
{
    if (seconds >= 0)
        worker->intervals[duty] = MAX(MIN(seconds, DAY / SECOND), 1) * SECOND;
}

static struct problem post(struct worker *worker, const char *path, struct span body,
                           const char *(*read)(json_t *reply, void *worker))
{
    const struct transfer transfer = {
        .method = "POST", .path = path, .body = body, .max = HTTP_CLIENT_USUAL_REPLY};
    struct span reply;
    TRY(http_client_call(worker->muster->client, transfer, &worker->news.arena, &reply));
    const struct problem problem = document_read(reply, "the server's reply", read, worker);
    /* Such as a hotel's sign-in page: the server has not seen the call. */
    return problem.code ? problem_of(PROBLEM_UNAVAILABLE, "%s", problem.detail) : NO_PROBLEM;
}

static const char *read_lease(json_t *reply, void *context)
{
    struct worker *worker = context;
    struct arena *arena = &worker->news.arena;
    const json_t *list = json_object_get(reply, "contacts");
    if (!json_is_array(list))
        return "has no contacts";
    struct muster_contact *contacts = arena_alloc(arena, json_array_size(list), sizeof *contacts);
    for (size_t i = 0; i < json_array_size(list); i++)
        contacts[i] = (struct muster_contact){
            arena_text(arena, document_text(json_array_get(list, i), "address").data),
            (uint16_t)document_count(json_array_get(list, i), "port")};
    struct muster_lease *lease = arena_alloc(arena, 1, sizeof *lease);
    *lease = (struct muster_lease){arena_text(arena, document_text(reply, "address").data),
                                   arena_text(arena, document_text(reply, "handle").data),
                                   document_count(reply, "count"), contacts, json_array_size(list)};
    worker->news.lease = lease;
    set_interval(worker, DUTY_REGISTER, document_count(reply, "renew_in"));
    return NULL;
}

static const char *read_receipt(json_t *reply, void *worker)
{
    set_interval(worker, DUTY_REPORT, document_count(reply, "next_in"));
    return json_is_true(json_object_get(reply, "accepted")) ? NULL : "does not accept the report";
}

static struct problem check(struct worker *worker)
{
    struct check_answer answer;
    TRY(check_ask(worker->muster->client, &worker->muster->check, &worker->news.arena, &answer));
    set_interval(worker, DUTY_CHECK, answer.check_in);
    if (!answer.update || (strcmp(answer.version.text, worker->told.version.text) == 0 &&
                           answer.critical == worker->told.critical))
        return NO_PROBLEM;
    worker->told = answer;
    struct muster_update *update = arena_alloc(&worker->news.arena, 1, sizeof *update);
    *update = (struct muster_update){arena_text(&worker->news.arena, answer.version.text),
                                     answer.notes, answer.url, answer.critical};
    worker->news.update = update;
    return NO_PROBLEM;
}

static struct problem perform(struct worker *worker, enum duty duty)
{
    if (duty == DUTY_REGISTER)
        return post(worker, "/api/v1/peers", span_of(worker->muster->registration), read_lease);
    if (duty == DUTY_CHECK)
        return check(worker);
    return post(worker, "/api/v1/reports",
                (struct span){worker->report.data, worker->report.length}, read_receipt);
}

/* Gives the wait until the duty is due again. */
static int64_t schedule(struct worker *worker, enum duty duty, const struct problem *problem)
{
    const unsigned status = problem_kind(problem->code)->status;
    /* A report that is refused for what it holds would be refused again. */
    if (problem->code && (duty != DUTY_REPORT || status == 429 || status == 503))
        return backoff_wait(&worker->random, ++worker->failures[duty],
                            problem->retry_after * SECOND);
    worker->failures[duty] = 0;
    if (duty == DUTY_REPORT)
        buffer_free(&worker->report);
    return worker->intervals[duty];
}

/* Called with the lock, which it lets go of meanwhile. */
static void do_duty(struct worker *worker, enum duty duty)
{
    struct muster *muster = worker->muster;
    pthread_mutex_unlock(&muster->lock);
    const struct problem problem = perform(worker, duty);
    const int64_t wait = schedule(worker, duty, &problem);
    worker->due[duty] = clock_now(&system_clock).steady + wait;
    pthread_mutex_lock(&muster->lock);
    if (problem.code)
        muster->failures[duty] = (struct failure){problem, wait};
    const bool has_news = worker->news.lease || worker->news.update;
    arena_free(has_news ? &muster->news[duty].arena : &worker->news.arena);
    if (has_news)
        muster->news[duty] = worker->news;
    worker->news = (struct news){0};
}

static void nap(struct muster *muster, int64_t wait)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    const int64_t nanoseconds = until.tv_nsec + MIN(wait, LONGEST_NAP) * 1000000;
    until = (struct timespec){until.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    pthread_cond_clockwait(&muster->changed, &muster->lock, CLOCK_MONOTONIC, &until);
}

static void turn(struct worker *worker)
{
    struct muster *muster = worker->muster;
    if (muster->report.length) {
        worker->report = muster->report;
        muster->report = (struct buffer){0};
        worker->due[DUTY_REPORT] = 0;
    }
    enum duty next = 0;
    for (enum duty duty = 1; duty < DUTIES; duty++)
        if (worker->due[duty] < worker->due[next])
            next = duty;
    const int64_t wait = worker->due[next] - clock_now(&system_clock).steady;
    if (wait > 0) {
        nap(muster, wait);
    } else if (next == DUTY_REPORT && !worker->report.length) {
        muster->wants_report = true;
        worker->due[DUTY_REPORT] = NEVER;
    } else {
        do_duty(worker, next);
    }
}

/* If it fails, the lease runs out by itself. */
static void leave(struct worker *worker)
{
    struct arena *arena = &worker->news.arena;
    const char *body = arena_format(arena, "{\"id\":\"%s\"}", worker->muster->id);
    http_client_call(
        worker->muster->client,
        (struct transfer){.method = "POST", .path = "/api/v1/peers/leave", .body = span_of(body)},
        arena, NULL);
    arena_free(arena);
}

void *peer_work(void *context)
{
    struct muster *muster = context;
    struct worker worker = {
        .muster = muster,
        .due = {muster->registration ? 0 : NEVER, muster->options.on_report ? 0 : NEVER,
                muster->options.on_update ? 0 : NEVER},
        .intervals = {USUAL_WAIT, USUAL_WAIT, USUAL_WAIT},
    };
    randombytes_buf(&worker.random, sizeof worker.random);
    pthread_mutex_lock(&muster->lock);
    while (!muster->closing)
        turn(&worker);
    pthread_mutex_unlock(&muster->lock);
    if (muster->registration || muster->options.on_report)
        leave(&worker);
    buffer_free(&worker.report);
    return NULL;
}
