#include "server/store/workers.h"

#include "base/clock.h"
#include "base/os/priority.h"
#include "base/table.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    MAX_QUEUED = 512,
};

struct worker {
    struct workers *pool;
    struct db *reader;
    pthread_t thread;
};

/* The waiting tasks of one owner. It exists only while there are any. */
struct owner_queue {
    struct link turn;
    struct list tasks;
    size_t length;
};

struct workers {
    ARRAY_OF(struct worker) started;
    int niceness;
    pthread_mutex_t lock; /* for what follows */
    pthread_cond_t queued;
    struct table queues; /* by owner */
    struct list turns;   /* the queues, with the next to be served first */
    size_t queue_length;
    bool paused;
    bool closing;
};

static struct task *dequeue(struct workers *pool)
{
    struct owner_queue *queue = CONTAINER_OF(pool->turns.first, struct owner_queue, turn);
    struct task *task = CONTAINER_OF(queue->tasks.first, struct task, link);
    list_remove(&queue->tasks, &task->link);
    list_remove(&pool->turns, &queue->turn);
    pool->queue_length--;
    if (--queue->length) {
        list_append(&pool->turns, &queue->turn);
    } else {
        table_set_pointer(&pool->queues, task->owner, NULL);
        free(queue);
    }
    return task;
}

static bool enqueue(struct workers *pool, struct task *task)
{
    struct owner_queue *queue = table_pointer(&pool->queues, task->owner);
    const size_t held = queue && task->owner ? queue->length : 0;
    if (held >= MAX_QUEUED - pool->queue_length)
        return false;
    if (!queue) {
        queue = memory_alloc(1, sizeof *queue);
        table_set_pointer(&pool->queues, task->owner, queue);
        list_append(&pool->turns, &queue->turn);
    }
    list_append(&queue->tasks, &task->link);
    queue->length++;
    pool->queue_length++;
    return true;
}

static struct task *take_task(struct workers *pool)
{
    pthread_mutex_lock(&pool->lock);
    while ((!pool->queue_length || pool->paused) && !pool->closing)
        pthread_cond_wait(&pool->queued, &pool->lock);
    struct task *task = pool->queue_length ? dequeue(pool) : NULL;
    pthread_mutex_unlock(&pool->lock);
    return task;
}

static void *work(void *context)
{
    const struct worker *worker = context;
    priority_lower(worker->pool->niceness);
    for (struct task *task; (task = take_task(worker->pool));)
        task->run(task, worker->reader);
    return NULL;
}

struct problem workers_open(const char *database, size_t threads, int niceness,
                            struct workers **opened)
{
    struct workers *pool = memory_alloc(1, sizeof *pool);
    pool->niceness = niceness;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->queued, NULL);
    pool->started.items = memory_alloc(threads, sizeof *pool->started.items);
    for (; pool->started.count < threads; pool->started.count++) {
        struct worker *worker = &pool->started.items[pool->started.count];
        worker->pool = pool;
        const struct problem problem = db_open_reader(database, &worker->reader);
        if (problem.code) {
            workers_close(pool);
            return problem;
        }
        if (pthread_create(&worker->thread, NULL, work, worker) != 0)
            abort();
        pthread_setname_np(worker->thread, "muster-worker");
    }
    *opened = pool;
    return NO_PROBLEM;
}

void workers_set_paused(struct workers *pool, bool paused)
{
    pthread_mutex_lock(&pool->lock);
    pool->paused = paused;
    pthread_cond_broadcast(&pool->queued);
    pthread_mutex_unlock(&pool->lock);
}

struct problem workers_submit(struct workers *pool, struct task *task)
{
    task->link = (struct link){0};
    pthread_mutex_lock(&pool->lock);
    const bool taken = enqueue(pool, task);
    if (taken)
        pthread_cond_signal(&pool->queued);
    pthread_mutex_unlock(&pool->lock);
    return taken ? NO_PROBLEM : problem_for(SECOND, PROBLEM_UNAVAILABLE, "the server is too busy");
}

struct problem workers_read(struct db *reader, const struct log *log,
                            struct problem (*read)(void *context), void *context)
{
    db_begin(reader);
    const struct problem outcome = read(context);
    const struct problem failure = db_commit(reader);
    if (!failure.code)
        return outcome;
    const struct problem problem =
        problem_of(failure.code, "the server cannot read its data: %s", failure.detail);
    log_write(log, LOG_ERROR, "%s", problem.detail);
    return problem;
}

bool workers_drop_failure(struct db *reader)
{
    if (!db_failure(reader).code)
        return false;
    db_commit(reader);
    db_begin(reader);
    return true;
}

void workers_close(struct workers *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->queued);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->started.count; i++) {
        pthread_join(pool->started.items[i].thread, NULL);
        db_close(pool->started.items[i].reader);
    }
    pthread_cond_destroy(&pool->queued);
    pthread_mutex_destroy(&pool->lock);
    table_free(&pool->queues);
    free(pool->started.items);
    free(pool);
}
