#include "server/store/store.h"

#include "base/arena.h"
#include "server/store/timekeeper.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

enum {
    MOST_QUEUED = 8192,
    IDLE_MILLISECONDS = 100,
    GATHERING_MILLISECONDS = 20,
    WORTH_A_COMMIT = 32,  /* jobs */
    MOST_UNWAITED = 1023, /* commits */
    RETRY_SECONDS = 5,
};

struct chore {
    store_chore *run;
    void *context;
};

struct store {
    struct db *db;
    const struct log *log;
    struct arena arena;
    ARRAY_OF(struct chore) chores;
    pthread_t thread;
    bool behind;           /* a chore has more to do */
    size_t to_go_unwaited; /* commits between two waits for company */
    size_t unwaited;
    int64_t probe_due;
    struct timekeeper timekeeper; /* in use if it has a log */
    _Atomic uint64_t commits;
    atomic_bool finishing;

    pthread_mutex_t lock; /* for what follows */
    pthread_cond_t queued;
    struct list queue;
    size_t queue_length;
    bool hurried; /* a job in the queue is not patient */
    bool running;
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
    pthread_mutex_lock(&store->lock);
    const size_t length = store->queue_length;
    pthread_mutex_unlock(&store->lock);
    return length;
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
    pthread_cond_init(&store->queued, NULL);
    store_add_chore(store, probe_if_failing, store);
    *opened = store;
    return NO_PROBLEM;
}

static bool keep_time(void *context, struct instant now, bool last)
{
    struct store *store = context;
    timekeeper_tend(&store->timekeeper, store->db, now, last);
    return false;
}

struct problem store_watch_clock(struct store *store)
{
    store_add_chore(store, keep_time, store);
    return timekeeper_start(&store->timekeeper, store->db, store->log);
}

int64_t store_cautious_wall(const struct store *store, struct instant now, int64_t patience)
{
    return store->timekeeper.log ? timekeeper_wall(&store->timekeeper, now, patience) : 0;
}

void store_add_chore(struct store *store, store_chore *chore, void *context)
{
    *ARENA_PUSH(&store->arena, store->chores) = (struct chore){chore, context};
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

static bool is_worth_a_commit(const struct store *store)
{
    return store->hurried || store->queue_length >= WORTH_A_COMMIT || !store->running;
}

/* With the lock held: until the queue has that many jobs, or is worth a commit. */
static void wait_for(struct store *store, size_t jobs, long milliseconds)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    const long nanoseconds = until.tv_nsec + milliseconds * 1000000;
    until = (struct timespec){until.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    while (store->queue_length < jobs && !is_worth_a_commit(store) &&
           pthread_cond_clockwait(&store->queued, &store->lock, CLOCK_MONOTONIC, &until) == 0)
        continue;
}

/* A commit writes some 12 kB however little it holds, so a steady trickle of reports would wear a
 * disk out. Patient jobs therefore wait for company. None comes where the callers are few and each
 * awaits its answer, so after each wait in vain, twice as many commits go without one. */
static void gather(struct store *store)
{
    if (!store->queue.first || is_worth_a_commit(store))
        return;
    if (store->unwaited < store->to_go_unwaited) {
        store->unwaited++;
        return;
    }
    wait_for(store, WORTH_A_COMMIT, GATHERING_MILLISECONDS / 2);
    const size_t halfway = store->queue_length;
    wait_for(store, WORTH_A_COMMIT, GATHERING_MILLISECONDS / 2);
    const bool in_vain = store->queue_length == halfway && !is_worth_a_commit(store);
    store->to_go_unwaited = in_vain ? MIN(2 * store->to_go_unwaited + 1, MOST_UNWAITED) : 0;
    store->unwaited = 0;
}

/* Returns false once the store is to stop. */
static bool take_batch(struct store *store, struct list *batch)
{
    pthread_mutex_lock(&store->lock);
    if (!store->behind) {
        wait_for(store, 1, IDLE_MILLISECONDS);
        gather(store);
    }
    *batch = store->queue;
    store->queue = (struct list){0};
    store->queue_length = 0;
    store->hurried = false;
    const bool running = store->running;
    pthread_mutex_unlock(&store->lock);
    return running;
}

static void do_chores(struct store *store, struct instant now, bool last)
{
    store->behind = false;
    for (size_t i = 0; i < store->chores.count; i++)
        store->behind |= store->chores.items[i].run(store->chores.items[i].context, now, last);
}

static void *write_until_stopped(void *context)
{
    struct store *store = context;
    for (bool running = true; running;) {
        struct list batch;
        running = take_batch(store, &batch);
        const struct instant now = clock_now(store->log->clock);
        do_chores(store, now, false);
        if (batch.first)
            commit_batch(store, &batch, now);
    }
    do_chores(store, clock_now(store->log->clock), true);
    return NULL;
}

void store_start(struct store *store)
{
    store->running = true;
    if (pthread_create(&store->thread, NULL, write_until_stopped, store) != 0)
        abort();
    pthread_setname_np(store->thread, "muster-store");
}

void store_stop(struct store *store)
{
    if (!store)
        return;
    pthread_mutex_lock(&store->lock);
    const bool was_running = store->running;
    store->running = false;
    pthread_cond_signal(&store->queued);
    pthread_mutex_unlock(&store->lock);
    if (was_running)
        pthread_join(store->thread, NULL);
}

void store_close(struct store *store)
{
    if (!store)
        return;
    store_stop(store);
    db_close(store->db);
    arena_free(&store->arena);
    pthread_cond_destroy(&store->queued);
    pthread_mutex_destroy(&store->lock);
    free(store);
}

struct problem store_submit(struct store *store, struct job *job)
{
    job->link = (struct link){0};
    pthread_mutex_lock(&store->lock);
    const bool running = store->running;
    const bool taken = running && store->queue_length < MOST_QUEUED;
    if (taken) {
        list_append(&store->queue, &job->link);
        store->queue_length++;
        store->hurried |= !job->patient;
    }
    const bool is_news = store->queue_length == 1 || is_worth_a_commit(store);
    pthread_mutex_unlock(&store->lock);
    if (!taken)
        return problem_for(RETRY_SECONDS * SECOND, PROBLEM_UNAVAILABLE, "the server is %s",
                           running ? "too busy to store more" : "stopping");
    if (is_news)
        pthread_cond_signal(&store->queued);
    return NO_PROBLEM;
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

void store_settle(struct store *store)
{
    while (store_run(store, refuse_while_behind, NULL, store).code == PROBLEM_TOO_SOON)
        continue;
}
