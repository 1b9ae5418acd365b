#include "server/store/store.h"

#include "server/store/clock_guard.h"
#include "server/store/queue.h"
#include "server/store/shared_log.h"

#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

enum {
    RETRY_SECONDS = 5,
    MAX_SUBSCRIBERS = 8, /* to one kind of change */
};

struct registered_task {
    periodic_task *run;
    void *context;
};

struct subscriptions {
    struct {
        change_subscriber *call;
        void *context;
    } items[MAX_SUBSCRIBERS];
    atomic_size_t count; /* raised after the item is filled, so that readers need no lock */
};

struct store {
    struct db *db;
    const struct log *log;
    struct arena arena;
    ARRAY_OF(struct registered_task) tasks;
    struct subscriptions subscriptions[CHANGE_KINDS];
    struct queue queue;
    struct shared_log *shared; /* NULL unless the database is shared */
    pthread_t thread;
    bool started;
    _Atomic pthread_t owner; /* the thread that counts as the store's */

    /* Only the store's thread uses these. */
    struct instant now; /* of the batch or the round of tasks that is running */
    bool running;
    bool in_transaction;
    bool applying;
    bool tasks_due;   /* a periodic task has more work to do at once */
    bool catching_up; /* see store_note_catching_up() */
    int64_t probe_due;
    struct clock_guard clock_guard; /* in use if it has a log */

    pthread_mutex_t health_lock;
    struct problem health;
};

static bool on_store_thread(const struct store *store)
{
    return pthread_equal(pthread_self(), store->owner);
}

void store_subscribe(struct store *store, enum change_kind kind, change_subscriber *subscriber,
                     void *context)
{
    struct subscriptions *subscriptions = &store->subscriptions[kind];
    const size_t count = subscriptions->count;
    assert(count < MAX_SUBSCRIBERS);
    subscriptions->items[count].call = subscriber;
    subscriptions->items[count].context = context;
    subscriptions->count = count + 1;
}

static void notify(const struct store *store, const struct change *change)
{
    const struct subscriptions *subscriptions = &store->subscriptions[change->kind];
    for (size_t i = 0; i < subscriptions->count; i++)
        subscriptions->items[i].call(subscriptions->items[i].context, change);
}

void store_announce(struct store *store, enum change_kind kind)
{
    assert(kind >= FIRST_LOCAL_CHANGE);
    notify(store, &(struct change){.kind = kind});
}

static void set_health(struct store *store, const struct problem *health)
{
    pthread_mutex_lock(&store->health_lock);
    const bool was_failing = store->health.code != PROBLEM_NONE;
    store->health = *health;
    pthread_mutex_unlock(&store->health_lock);

    if (health->code && !was_failing)
        log_write(store->log, LOG_ERROR, "%s", health->detail);
    else if (!health->code && was_failing)
        log_write(store->log, LOG_INFO, "the server can store data again");
}

struct problem store_health(struct store *store)
{
    pthread_mutex_lock(&store->health_lock);
    const struct problem health = store->health;
    pthread_mutex_unlock(&store->health_lock);
    return health;
}

static void apply_remote(void *context, const struct change *change)
{
    struct store *store = context;
    store->applying = true;
    notify(store, change);
    store->applying = false;
}

struct instant store_now(const struct store *store)
{
    return store->shared ? shared_log_now(store->shared) : clock_now(store->log->clock);
}

static struct transaction begin(struct store *store, bool writes)
{
    assert(!store->in_transaction);
    store->in_transaction = true;
    if (writes)
        db_begin(store->db);
    else
        db_begin_reading(store->db);
    if (store->shared && !store->applying)
        shared_log_catch_up(store->shared);
    if (store->shared || !store->running)
        store->now = store_now(store);
    return (struct transaction){.db = store->db, .now = store->now};
}

static struct problem run_job(job_function *run, void *context, struct transaction *transaction)
{
    const size_t changes_before = transaction->changes.count;
    const struct problem refusal = run(context, transaction);
    if (refusal.code)
        transaction_drop_changes(transaction, changes_before);
    return refusal;
}

static void apply_changes(struct store *store, struct transaction *transaction)
{
    if (!transaction->changes.count)
        return;
    assert(!store->applying);
    store->applying = true;
    for (size_t i = 0; i < transaction->changes.count; i++) {
        const struct change change = transaction_change(transaction, i);
        notify(store, &change);
    }
    store->applying = false;
}

static struct problem explain_failure(struct problem failure)
{
    return problem_for(RETRY_SECONDS * SECOND, failure.code,
                       failure.code == PROBLEM_OUTCOME_UNKNOWN
                           ? "the server lost its database, and cannot tell what was stored: %s"
                           : "the server cannot store data: %s",
                       failure.detail);
}

static struct problem commit_and_apply(struct store *store, struct transaction *transaction)
{
    struct problem failure =
        store->shared ? shared_log_commit(store->shared, transaction) : db_commit(store->db);
    store->in_transaction = false;
    if (failure.code)
        failure = explain_failure(failure);
    /* A transaction that only read says nothing about whether the disk takes writes. */
    if (failure.code || db_changed(store->db))
        set_health(store, &failure);
    if (!failure.code)
        apply_changes(store, transaction);
    transaction_end(transaction, !failure.code);
    return failure;
}

/* For a subscriber to another server's change, which is applied inside a transaction. */
static struct problem read_within(struct store *store, job_function *run, void *context)
{
    struct transaction transaction = {.db = store->db, .now = store->now};
    const struct problem refusal = run(context, &transaction);
    transaction_end(&transaction, true);
    TRY(db_failure(store->db));
    return refusal;
}

static struct problem run_alone(struct store *store, job_function *run, void *context, bool writes)
{
    assert(on_store_thread(store));
    if (store->applying && store->in_transaction)
        return read_within(store, run, context);
    struct transaction transaction = begin(store, writes);
    const struct problem refusal = run_job(run, context, &transaction);
    TRY(commit_and_apply(store, &transaction));
    return refusal;
}

struct problem store_run_here(struct store *store, job_function *run, void *context)
{
    assert(!store->applying);
    return run_alone(store, run, context, true);
}

struct problem store_read_here(struct store *store, job_function *run, void *context)
{
    return run_alone(store, run, context, false);
}

/* A failure replaces each job's own outcome. */
static void finish_jobs(const struct list *jobs, struct problem failure)
{
    /* Finishing a completion may free its job, and with it the link. */
    for (struct link *link = jobs->first; link;) {
        struct completion *completion = CONTAINER_OF(link, struct job, link)->completion;
        link = link->next;
        completion_finish(completion, failure.code ? failure : completion->problem);
    }
}

static void run_batch(struct store *store, const struct list *batch)
{
    struct transaction transaction = begin(store, true);
    LIST_EACH (link, batch) {
        struct job *job = CONTAINER_OF(link, struct job, link);
        job->completion->problem = run_job(job->run, job->context, &transaction);
    }
    finish_jobs(batch, commit_and_apply(store, &transaction));
}

/* Applies what other servers have committed, and takes the jobs that only waited for that out of
 * the batch. It also leaves less to apply while the next transaction holds the write lock. */
static void follow(struct store *store, struct list *batch)
{
    struct problem failure = shared_log_follow(store->shared);
    if (failure.code) {
        failure = explain_failure(failure);
        set_health(store, &failure);
    }
    for (struct link *link = batch->first, *next; link; link = next) {
        next = link->next;
        const struct job *job = CONTAINER_OF(link, struct job, link);
        if (job->run)
            continue;
        list_remove(batch, link);
        completion_finish(job->completion, failure);
    }
}

static void run_tasks(struct store *store, bool last)
{
    store->now = store_now(store);
    store->tasks_due = store->catching_up = false;
    for (size_t i = 0; i < store->tasks.count; i++)
        store->tasks_due |=
            store->tasks.items[i].run(store->tasks.items[i].context, store->now, last);
}

static void *run_thread(void *context)
{
    struct store *store = context;
    store->owner = pthread_self();
    store->running = true;
    for (bool open = true; open;) {
        struct list batch;
        open = queue_take(&store->queue, !store->tasks_due, &batch);
        if (store->shared)
            follow(store, &batch);
        run_tasks(store, false);
        if (batch.first)
            run_batch(store, &batch);
    }
    run_tasks(store, true);
    return NULL;
}

static struct problem refusal_of(enum queue_answer answer)
{
    return problem_for(RETRY_SECONDS * SECOND, PROBLEM_UNAVAILABLE, "the server is %s",
                       answer == QUEUE_FULL ? "too busy to store more" : "stopping");
}

void store_submit(struct store *store, struct job *job)
{
    const enum queue_answer answer = queue_add(&store->queue, job);
    if (answer != QUEUE_TAKEN)
        completion_finish(job->completion, refusal_of(answer));
}

void store_catch_up(struct store *store, struct job *job)
{
    if (store->shared)
        store_submit(store, job);
    else
        completion_finish(job->completion, NO_PROBLEM);
}

bool store_is_shared(const struct store *store)
{
    return store->shared != NULL;
}

bool store_is_stale(const struct store *store)
{
    return store->shared && store->shared->is_stale;
}

int64_t store_shared_bytes(const struct store *store)
{
    return store->shared->database_bytes;
}

size_t store_queued(struct store *store)
{
    return queue_length(&store->queue);
}

struct job_waiter {
    struct completion completion;
    sem_t done;
};

static void wake_waiter(struct completion *completion)
{
    sem_post(&CONTAINER_OF(completion, struct job_waiter, completion)->done);
}

struct problem store_run(struct store *store, job_function *run, void *context)
{
    struct job_waiter waiter = {.completion.done = wake_waiter};
    struct job job = {run, context, &waiter.completion};
    sem_init(&waiter.done, 0, 0);
    (run ? store_submit : store_catch_up)(store, &job);
    while (sem_wait(&waiter.done) != 0)
        continue;
    sem_destroy(&waiter.done);
    return waiter.completion.problem;
}

/* The tasks run before each batch, so this job sees the outcome of a round that began after it was
 * submitted. */
static struct problem check_idle(void *context, struct transaction *transaction)
{
    (void)transaction;
    const struct store *store = context;
    return store->tasks_due ? problem_of(PROBLEM_TOO_SOON, "periodic tasks are due") : NO_PROBLEM;
}

static struct problem check_caught_up(void *context, struct transaction *transaction)
{
    const struct store *store = context;
    return store->catching_up ? check_idle(context, transaction) : NO_PROBLEM;
}

void store_note_catching_up(struct store *store)
{
    assert(on_store_thread(store));
    store->catching_up = true;
}

void store_wait_for_tasks(struct store *store)
{
    while (store_run(store, check_caught_up, store).code == PROBLEM_TOO_SOON)
        continue;
}

void store_wait_idle(struct store *store)
{
    while (store_run(store, check_idle, store).code == PROBLEM_TOO_SOON)
        continue;
}

static struct problem write_probe(void *context, struct transaction *transaction)
{
    (void)context;
    db_probe(transaction->db);
    return NO_PROBLEM;
}

void store_probe(struct store *store)
{
    store_run_here(store, write_probe, NULL);
}

/* A load balancer sends no writes to a server that fails its health check, so the server must try
 * one itself to learn that the disk works again. */
static bool probe_if_failing(void *context, struct instant now, bool last)
{
    struct store *store = context;
    if (store->health.code && now.steady >= store->probe_due && !last) {
        store->probe_due = now.steady + SECOND;
        store_probe(store);
    }
    return false;
}

static bool tick_clock_guard(void *context, struct instant now, bool last)
{
    struct store *store = context;
    clock_guard_tick(&store->clock_guard, store->db, now, last);
    return false;
}

struct problem store_watch_clock(struct store *store)
{
    store_add_periodic_task(store, tick_clock_guard, store);
    if (store->shared)
        store->shared->sets_time = true;
    return clock_guard_start(&store->clock_guard, store->db, store->log);
}

int64_t store_retention_wall(const struct store *store, struct instant now, int64_t grace)
{
    return store->clock_guard.log ? clock_guard_wall(&store->clock_guard, now, grace) : 0;
}

void store_add_periodic_task(struct store *store, periodic_task *task, void *context)
{
    assert(on_store_thread(store) && !store->running);
    *ARENA_PUSH(&store->arena, store->tasks) = (struct registered_task){task, context};
}

struct problem store_open(const char *location, const struct log *log, struct store **opened)
{
    struct db *db;
    TRY(db_open_writer(location, &db));
    struct store *store = memory_alloc(1, sizeof *store);
    store->db = db;
    store->log = log;
    store->owner = pthread_self();
    pthread_mutex_init(&store->health_lock, NULL);
    queue_init(&store->queue);
    store_add_periodic_task(store, probe_if_failing, store);
    *opened = store;
    if (!db_is_shared(location))
        return NO_PROBLEM;
    store->shared = memory_alloc(1, sizeof *store->shared);
    *store->shared = (struct shared_log){db, log, apply_remote, store};
    return shared_log_open(store->shared);
}

void store_accept_jobs(struct store *store)
{
    queue_set_open(&store->queue, true);
}

void store_start(struct store *store)
{
    store_accept_jobs(store);
    store->started = true;
    if (pthread_create(&store->thread, NULL, run_thread, store) != 0)
        abort();
    pthread_setname_np(store->thread, "muster-store");
}

void store_stop(struct store *store)
{
    if (!store || !queue_set_open(&store->queue, false))
        return;
    if (store->started) {
        pthread_join(store->thread, NULL);
        return;
    }
    struct list jobs;
    queue_take(&store->queue, false, &jobs);
    finish_jobs(&jobs, refusal_of(QUEUE_CLOSED));
}

void store_close(struct store *store)
{
    if (!store)
        return;
    store_stop(store);
    db_close(store->db);
    free(store->shared);
    arena_free(&store->arena);
    queue_free(&store->queue);
    pthread_mutex_destroy(&store->health_lock);
    free(store);
}
