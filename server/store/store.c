#include "server/store/store.h"

#include "base/arena.h"
#include "server/store/clock_guard.h"
#include "server/store/queue.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

enum {
    RETRY_SECONDS = 5,
};

struct periodic_task {
    periodic_task_function *run;
    void *context;
};

struct store {
    struct db *db;
    const struct log *log;
    struct arena arena;
    ARRAY_OF(struct periodic_task) periodic_tasks;
    pthread_t thread;
    bool behind; /* a chore has more to do */
    int64_t probe_due;
    struct clock_guard clock_guard; /* in use if it has a log */
    _Atomic uint64_t commits;
    atomic_bool finishing;
    struct queue queue;

    pthread_mutex_t lock; /* for what follows */
    struct problem health;
};

struct db *store_begin(struct store *store)
{
    db_begin(store->db);
    return store->db;
}

struct problem store_commit(struct store *store)
{
    struct problem problem = db_commit(store->db);
    if (!problem.code && !db_changed(store->db))
        return problem;
    store->commits++;
    if (problem.code)
        problem = problem_for(RETRY_SECONDS * SECOND, PROBLEM_UNAVAILABLE,
                              "the server cannot store data: %s", problem.detail);

    pthread_mutex_lock(&store->lock);
    const bool was_failing = store->health.code != PROBLEM_NONE;
    store->health = problem;
    pthread_mutex_unlock(&store->lock);

    if (problem.code && !was_failing)
        log_write(store->log, LOG_ERROR, "%s", problem.detail);
    else if (!problem.code && was_failing)
        log_write(store->log, LOG_INFO, "the server can store data again");
    return problem;
}

uint64_t store_revision(const struct store *store)
{
    const uint64_t commits = store->commits;
    return store->finishing ? 0 : commits + 1;
}

size_t store_queued(struct store *store)
{
    return queue_length(&store->queue);
}

struct problem store_health(struct store *store)
{
    pthread_mutex_lock(&store->lock);
    const struct problem health = store->health;
    pthread_mutex_unlock(&store->lock);
    return health;
}

/* A load balancer sends nothing to a server that is unwell, so it must find out by itself. */
static bool probe_if_failing(void *context, struct instant now, bool last)
{
    struct store *store = context;
    if (store->health.code && now.steady >= store->probe_due && !last) {
        store->probe_due = now.steady + SECOND;
        db_probe(store_begin(store));
        store_commit(store);
    }
    return false;
}

struct problem store_open(const char *path, const struct log *log, struct store **opened)
{
    struct db *db;
    TRY(db_open_writer(path, &db));
    struct store *store = memory_alloc(1, sizeof *store);
    store->db = db;
    store->log = log;
    pthread_mutex_init(&store->lock, NULL);
    queue_init(&store->queue);
    store_add_periodic_task(store, probe_if_failing, store);
    *opened = store;
    return NO_PROBLEM;
}

static bool keep_time(void *context, struct instant now, bool last)
{
    struct store *store = context;
    clock_guard_tick(&store->clock_guard, store->db, now, last);
    return false;
}

struct problem store_watch_clock(struct store *store)
{
    store_add_periodic_task(store, keep_time, store);
    return clock_guard_start(&store->clock_guard, store->db, store->log);
}

int64_t store_retention_wall(const struct store *store, struct instant now, int64_t grace)
{
    return store->clock_guard.log ? clock_guard_wall(&store->clock_guard, now, grace) : 0;
}

void store_add_periodic_task(struct store *store, periodic_task_function *periodic_task,
                             void *context)
{
    *ARENA_PUSH(&store->arena, store->periodic_tasks) =
        (struct periodic_task){periodic_task, context};
}

static void commit_batch(struct store *store, const struct list *batch, struct instant now)
{
    struct db *db = store_begin(store);
    LIST_EACH (link, batch) {
        struct job *job = CONTAINER_OF(link, struct job, link);
        job->write(job, db, now);
    }
    store->finishing = db_changed(db);
    const struct problem problem = store_commit(store);
    for (struct link *link = problem.code ? batch->last : batch->first; link;) {
        struct job *job = CONTAINER_OF(link, struct job, link);
        link = problem.code ? link->previous : link->next;
        job->finish(job, problem.code ? &problem : NULL);
    }
    store->finishing = false;
}

static void do_periodic_tasks(struct store *store, struct instant now, bool last)
{
    store->behind = false;
    for (size_t i = 0; i < store->periodic_tasks.count; i++)
        store->behind |=
            store->periodic_tasks.items[i].run(store->periodic_tasks.items[i].context, now, last);
}

static void *write_until_stopped(void *context)
{
    struct store *store = context;
    for (bool running = true; running;) {
        struct list batch;
        running = queue_take(&store->queue, !store->behind, &batch);
        const struct instant now = clock_now(store->log->clock);
        do_periodic_tasks(store, now, false);
        if (batch.first)
            commit_batch(store, &batch, now);
    }
    do_periodic_tasks(store, clock_now(store->log->clock), true);
    return NULL;
}

void store_start(struct store *store)
{
    queue_set_open(&store->queue, true);
    if (pthread_create(&store->thread, NULL, write_until_stopped, store) != 0)
        abort();
    pthread_setname_np(store->thread, "muster-store");
}

void store_stop(struct store *store)
{
    if (store && queue_set_open(&store->queue, false))
        pthread_join(store->thread, NULL);
}

void store_close(struct store *store)
{
    if (!store)
        return;
    store_stop(store);
    db_close(store->db);
    arena_free(&store->arena);
    queue_free(&store->queue);
    pthread_mutex_destroy(&store->lock);
    free(store);
}

struct problem store_submit(struct store *store, struct job *job)
{
    const enum queue_answer answer = queue_add(&store->queue, job);
    if (answer == QUEUE_TAKEN)
        return NO_PROBLEM;
    return problem_for(RETRY_SECONDS * SECOND, PROBLEM_UNAVAILABLE, "the server is %s",
                       answer == QUEUE_FULL ? "too busy to store more" : "stopping");
}

struct awaited_job {
    struct job job;
    struct problem (*write)(void *context, struct db *db, struct instant now);
    void (*finish)(void *context, bool committed);
    void *context;
    struct problem problem;
    sem_t done;
};

static void write_awaited(struct job *job, struct db *db, struct instant now)
{
    struct awaited_job *awaited = CONTAINER_OF(job, struct awaited_job, job);
    awaited->problem = awaited->write(awaited->context, db, now);
}

static void finish_awaited(struct job *job, const struct problem *failure)
{
    struct awaited_job *awaited = CONTAINER_OF(job, struct awaited_job, job);
    if (awaited->finish && !awaited->problem.code)
        awaited->finish(awaited->context, !failure);
    if (failure)
        awaited->problem = *failure;
    sem_post(&awaited->done);
}

struct problem store_run(struct store *store,
                         struct problem (*write)(void *context, struct db *db, struct instant now),
                         void (*finish)(void *context, bool committed), void *context)
{
    struct awaited_job awaited = {.job = {.write = write_awaited, .finish = finish_awaited},
                                  .write = write,
                                  .finish = finish,
                                  .context = context};
    sem_init(&awaited.done, 0, 0);
    const struct problem refusal = store_submit(store, &awaited.job);
    while (!refusal.code && sem_wait(&awaited.done) != 0)
        continue;
    sem_destroy(&awaited.done);
    return refusal.code ? refusal : awaited.problem;
}

static struct problem refuse_while_behind(void *context, struct db *db, struct instant now)
{
    (void)db;
    (void)now;
    const struct store *store = context;
    return store->behind ? problem_of(PROBLEM_TOO_SOON, "chores are left") : NO_PROBLEM;
}

void store_wait_idle(struct store *store)
{
    while (store_run(store, refuse_while_behind, NULL, store).code == PROBLEM_TOO_SOON)
        continue;
}
