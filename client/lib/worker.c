/* libmuster's worker thread, which makes all calls to the server. */
#include "client/lib/worker.h"

#include "client/lib/calls.h"
#include "client/net/backoff.h"
#include "formats/json/document.h"

#include <assert.h>
#include <sodium.h>

#define NEVER INT64_MAX
#define DEFAULT_INTERVAL (6 * MINUTE)
/* A wait may stand still while the machine is suspended, so the worker wakes this often to see what
 * is due. */
#define MAX_SLEEP (10 * SECOND)
/* Registrations before they are due: so many at once, and then one in each interval. */
#define EARLY_RENEWALS 5
#define EARLY_RENEWAL_INTERVAL (3 * SECOND)

struct peer_worker {
    struct muster *muster;
    struct random random;
    int64_t due[PEER_TASKS];       /* on the steady clock */
    int64_t failures[PEER_TASKS];  /* in a row */
    int64_t intervals[PEER_TASKS]; /* as the server last gave them */
    /* The report is sent again until the server accepts it. The server counts a repeat only
     * once. */
    struct buffer report;
    /* The last update that was passed to the game. Only `version` and `critical` stay valid. */
    struct version_check_answer announced;
    int64_t renewals_paid_at;      /* when the early renewals so far no longer count */
    struct buffer refused_listing; /* is left out until the game sets another */
    bool tries_any_family;         /* see register_with() */
    struct peer_result result;     /* of the task that is running */
};

static void set_interval(struct peer_worker *worker, enum peer_task task, int64_t seconds)
{
    if (seconds >= 0)
        worker->intervals[task] = MAX(MIN(seconds, DAY / SECOND), 1) * SECOND;
}

struct problem worker_read_reply(struct span reply,
                                 const char *(*read)(json_t *reply, void *context), void *context)
{
    const struct problem problem = document_read(reply, "the server's reply", read, context);
    return problem.code ? problem_of(PROBLEM_UNAVAILABLE, "%s", problem.detail) : NO_PROBLEM;
}

static struct problem post(struct peer_worker *worker, struct transfer transfer,
                           const char *(*read)(json_t *reply, void *worker))
{
    transfer.method = "POST";
    transfer.max_reply = HTTP_CLIENT_SMALL_REPLY_BYTES;
    struct span reply;
    TRY(http_client_call(worker->muster->client, transfer, &worker->result.arena, &reply));
    return worker_read_reply(reply, read, worker);
}

static const char *read_lease(json_t *reply, void *context)
{
    struct peer_worker *worker = context;
    struct arena *arena = &worker->result.arena;
    const json_t *list = json_object_get(reply, "contacts");
    if (!json_is_array(list))
        return "has no contacts";
    struct muster_contact *contacts = arena_alloc(arena, json_array_size(list), sizeof *contacts);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *contact = json_array_get(list, i);
        contacts[i] =
            (struct muster_contact){arena_text(arena, document_text(contact, "address").data),
                                    (uint16_t)document_count(contact, "port")};
        const struct span handle = document_text(contact, "handle");
        if (handle.length)
            *ARENA_PUSH(arena, worker->result.handles) = arena_text(arena, handle.data);
    }
    if (worker->muster->links)
        link_runner_take_lease(worker->muster->links, reply);
    struct muster_lease *lease = arena_alloc(arena, 1, sizeof *lease);
    *lease = (struct muster_lease){arena_text(arena, document_text(reply, "address").data),
                                   arena_text(arena, document_text(reply, "handle").data),
                                   document_count(reply, "count"), contacts, json_array_size(list)};
    worker->result.lease = lease;
    set_interval(worker, PEER_REGISTER, document_count(reply, "renew_in"));
    return NULL;
}

static const char *read_receipt(json_t *reply, void *context)
{
    struct peer_worker *worker = context;
    struct peer_result *result = &worker->result;
    const json_t *names = json_object_get(reply, "blacklisted");
    for (size_t i = 0; json_is_string(json_array_get(names, i)); i++)
        *ARENA_PUSH(&result->arena, result->blacklisted) =
            arena_text(&result->arena, json_string_value(json_array_get(names, i)));
    set_interval(worker, PEER_REPORT, document_count(reply, "next_in"));
    return json_is_true(json_object_get(reply, "accepted")) ? NULL : "does not accept the report";
}

static struct problem check_for_update(struct peer_worker *worker)
{
    struct version_check_answer answer;
    TRY(version_check_send(worker->muster->client, &worker->muster->check, &worker->result.arena,
                           &answer));
    set_interval(worker, PEER_CHECK, answer.check_in);
    if (!answer.update || (strcmp(answer.version.text, worker->announced.version.text) == 0 &&
                           answer.critical == worker->announced.critical))
        return NO_PROBLEM;
    worker->announced = answer;
    struct muster_update *update = arena_alloc(&worker->result.arena, 1, sizeof *update);
    *update = (struct muster_update){arena_text(&worker->result.arena, answer.version.text),
                                     answer.notes, answer.url, answer.critical};
    worker->result.update = update;
    return NO_PROBLEM;
}

/* Peers meet only within an address family, but a link works between any two. So a peer with links
 * registers over IPv4 if it can, and meets those that have nothing else. */
static struct problem register_with(struct peer_worker *worker, const char *listing)
{
    const struct muster *muster = worker->muster;
    const char *body = arena_format(&worker->result.arena, "{%s%s%s}", muster->registration_json,
                                    listing[0] ? ",\"listing\":" : "", listing);
    struct transfer transfer = {.path = "/api/v1/peers", .body = span_of(body)};
    transfer.only_ipv4 = muster->links && !worker->tries_any_family;
    struct problem problem = post(worker, transfer, read_lease);
    if (problem.code == PROBLEM_UNAVAILABLE && !problem.retry_after && transfer.only_ipv4) {
        transfer.only_ipv4 = false;
        problem = post(worker, transfer, read_lease);
        worker->tries_any_family = !problem.code;
    }
    return problem;
}

/* A listing that the server refuses must not cost the peer its lease. */
static struct problem register_peer(struct peer_worker *worker)
{
    struct muster *muster = worker->muster;
    monitor_lock(muster->monitor);
    const char *listing = arena_text(&worker->result.arena, buffer_text(&muster->listing));
    muster->wants_renewal = false;
    monitor_unlock(muster->monitor);
    if (strcmp(listing, buffer_text(&worker->refused_listing)) == 0)
        return register_with(worker, "");
    buffer_free(&worker->refused_listing);
    const struct problem problem = register_with(worker, listing);
    if (!listing[0] || !problem.code || problem_kind(problem.code)->status >= 429)
        return problem;
    TRY(register_with(worker, ""));
    buffer_add_text(&worker->refused_listing, listing);
    monitor_lock(muster->monitor);
    muster->listing_refusal = problem;
    monitor_unlock(muster->monitor);
    return NO_PROBLEM;
}

static struct problem send_request(struct peer_worker *worker, enum peer_task task)
{
    if (task == PEER_REGISTER)
        return register_peer(worker);
    if (task == PEER_CHECK)
        return check_for_update(worker);
    const struct transfer report = {.path = "/api/v1/reports",
                                    .body = {worker->report.data, worker->report.length}};
    return post(worker, report, read_receipt);
}

/* Records how the task ended, and returns the milliseconds until it is due again. */
static int64_t next_delay(struct peer_worker *worker, enum peer_task task,
                          const struct problem *problem)
{
    const unsigned status = problem_kind(problem->code)->status;
    /* Failures are retried with backoff, except for a report that was refused for its content: it
     * would be refused again, so it is dropped. */
    if (problem->code && (task != PEER_REPORT || status == 429 || status == 503))
        return backoff_wait(&worker->random, ++worker->failures[task],
                            problem->retry_after * SECOND);
    worker->failures[task] = 0;
    if (task == PEER_REPORT)
        buffer_free(&worker->report);
    return worker->intervals[task];
}

/* The caller holds the lock. This releases it during the network call. */
static void run_task(struct peer_worker *worker, enum peer_task task)
{
    struct muster *muster = worker->muster;
    monitor_unlock(muster->monitor);
    const struct problem problem = send_request(worker, task);
    const int64_t wait = next_delay(worker, task, &problem);
    worker->due[task] = clock_now(&system_clock).steady + wait;
    monitor_lock(muster->monitor);
    if (problem.code)
        muster->failures[task] = (struct peer_failure){problem, wait};
    const bool has_result =
        worker->result.lease || worker->result.update || worker->result.blacklisted.count;
    arena_free(has_result ? &muster->results[task].arena : &worker->result.arena);
    if (has_result)
        muster->results[task] = worker->result;
    worker->result = (struct peer_result){0};
}

void worker_ask_for_renewal(void *context)
{
    struct muster *muster = context;
    monitor_lock(muster->monitor);
    muster->wants_renewal = true;
    monitor_wake(muster->monitor);
    monitor_unlock(muster->monitor);
}

/* A wish does not cut a backoff short. The caller holds the lock. */
static void schedule_early_renewal(struct peer_worker *worker, int64_t now)
{
    const int64_t allowed_at =
        MAX(now, worker->renewals_paid_at - (EARLY_RENEWALS - 1) * EARLY_RENEWAL_INTERVAL);
    if (worker->failures[PEER_REGISTER] || allowed_at >= worker->due[PEER_REGISTER])
        return;
    worker->due[PEER_REGISTER] = allowed_at;
    worker->renewals_paid_at = MAX(worker->renewals_paid_at, allowed_at) + EARLY_RENEWAL_INTERVAL;
    worker->muster->wants_renewal = false;
}

/* Runs the task that is due first, or sleeps until it is due. The caller holds the lock. */
static void run_next_task(struct peer_worker *worker)
{
    struct muster *muster = worker->muster;
    if (muster->report.length) {
        assert(!worker->report.length); /* the worker asks only when it has no report to send */
        worker->report = muster->report;
        muster->report = (struct buffer){0};
        worker->due[PEER_REPORT] = 0;
    }
    const int64_t now = clock_now(&system_clock).steady;
    if (muster->wants_renewal)
        schedule_early_renewal(worker, now);
    enum peer_task next = 0;
    for (enum peer_task task = 1; task < PEER_TASKS; task++)
        if (worker->due[task] < worker->due[next])
            next = task;
    const int64_t wait = worker->due[next] - now;
    if (wait > 0 && muster->calls.first) {
        calls_send_next(muster);
    } else if (wait > 0) {
        monitor_wait(muster->monitor, MIN(wait, MAX_SLEEP));
    } else if (next == PEER_REPORT && !worker->report.length) {
        muster->wants_report = true;
        worker->due[PEER_REPORT] = NEVER;
    } else {
        run_task(worker, next);
    }
}

/* Errors are ignored, because the lease expires anyway. */
static void send_leave(struct peer_worker *worker)
{
    struct arena *arena = &worker->result.arena;
    const char *body = arena_format(arena, "{\"id\":\"%s\"}", worker->muster->id);
    http_client_call(
        worker->muster->client,
        (struct transfer){.method = "POST", .path = "/api/v1/peers/leave", .body = span_of(body)},
        arena, NULL);
    arena_free(arena);
}

void worker_run(void *context)
{
    struct muster *muster = context;
    struct peer_worker worker = {
        .muster = muster,
        .due = {muster->registration_json ? 0 : NEVER, muster->options.on_report ? 0 : NEVER,
                muster->options.on_update ? 0 : NEVER},
        .intervals = {DEFAULT_INTERVAL, DEFAULT_INTERVAL, DEFAULT_INTERVAL},
    };
    randombytes_buf(&worker.random, sizeof worker.random);
    monitor_lock(muster->monitor);
    while (!muster->closing)
        run_next_task(&worker);
    while (muster->calls.first)
        calls_send_next(muster);
    monitor_unlock(muster->monitor);
    if (muster->registration_json || muster->options.on_report)
        send_leave(&worker);
    buffer_free(&worker.report);
    buffer_free(&worker.refused_listing);
}
