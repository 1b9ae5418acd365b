#include "server/store/queue.h"

#include <time.h>

enum {
    MAX_BACKOFF = 1023, /* commits */
    /* A new server is often tried with one caller, who should not have to wait. */
    FIRST_BACKOFF = 63,
    FIRST_STAGE_MILLISECONDS = 10,
    SHORT_WAIT_MILLISECONDS = 3,
    MANY_JOBS = 8,
};

static int64_t monotonic_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec / 1000000;
}

static bool wait_for_signal(struct queue *queue, int64_t deadline)
{
    const struct timespec until = {deadline / SECOND, deadline % SECOND * 1000000};
    return pthread_cond_clockwait(&queue->changed, &queue->lock, CLOCK_MONOTONIC, &until) == 0;
}

void queue_init(struct queue *queue)
{
    *queue =
        (struct queue){.now = monotonic_now, .wait = wait_for_signal, .backoff = FIRST_BACKOFF};
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);
}

void queue_free(struct queue *queue)
{
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
}

bool queue_set_open(struct queue *queue, bool open)
{
    pthread_mutex_lock(&queue->lock);
    const bool was_open = queue->open;
    queue->open = open;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    return was_open;
}

/* Whether to commit without waiting for more jobs. */
static bool is_ready(const struct queue *queue)
{
    return queue->urgent || queue->length >= QUEUE_BATCH_SIZE || !queue->open;
}

enum queue_answer queue_add(struct queue *queue, struct job *job)
{
    job->link = (struct link){0};
    pthread_mutex_lock(&queue->lock);
    const enum queue_answer answer = !queue->open                     ? QUEUE_CLOSED
                                     : queue->length < QUEUE_CAPACITY ? QUEUE_TAKEN
                                                                      : QUEUE_FULL;
    if (answer == QUEUE_TAKEN) {
        list_append(&queue->jobs, &job->link);
        queue->length++;
        queue->urgent |= !job->batchable;
    }
    const bool should_wake = queue->length == queue->wanted || is_ready(queue);
    pthread_mutex_unlock(&queue->lock);
    if (should_wake)
        pthread_cond_signal(&queue->changed);
    return answer;
}

size_t queue_length(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    const size_t length = queue->length;
    pthread_mutex_unlock(&queue->lock);
    return length;
}

/* Waits, with the lock held, until the queue has that many jobs, is ready, or the time is up. */
static void wait_for(struct queue *queue, size_t jobs, int64_t milliseconds)
{
    const int64_t deadline = queue->now() + milliseconds;
    queue->wanted = jobs;
    while (queue->length < jobs && !is_ready(queue) && queue->wait(queue, deadline))
        continue;
}

/* Waits for a full batch, in stages that end after 10, 20, 40 and 80 ms. Returns false if waiting
 * seems to gain nothing, because all callers are waiting for their answers: no job came in the last
 * stage, or many jobs came and then a stage brought none. */
static bool wait_in_stages(struct queue *queue)
{
    for (int64_t waited = 0; waited < QUEUE_BATCH_MILLISECONDS && !is_ready(queue);) {
        const size_t before = queue->length;
        const int64_t stage = MAX(waited, FIRST_STAGE_MILLISECONDS);
        wait_for(queue, QUEUE_BATCH_SIZE, stage);
        waited += stage;
        if (queue->length == before && !is_ready(queue) &&
            (before >= MANY_JOBS || waited == QUEUE_BATCH_MILLISECONDS))
            return false;
    }
    return true;
}

/* A commit writes about 12 kB however little it holds, so one commit for each report would wear out
 * a disk. Batchable jobs therefore wait for a full batch. Each time that gains nothing, the number
 * of commits that skip the wait doubles. */
static void wait_for_batch(struct queue *queue)
{
    if (!queue->length || is_ready(queue))
        return;
    if (queue->skipped < queue->backoff) {
        queue->skipped++;
        /* The last two batches tell how many callers there are. Half of them are worth a short
         * wait, and the other half can send their next jobs during the commit. */
        const size_t half = (queue->last_lengths[0] + queue->last_lengths[1]) / 2;
        if (half >= MANY_JOBS)
            wait_for(queue, half, SHORT_WAIT_MILLISECONDS);
        return;
    }
    queue->backoff = wait_in_stages(queue) ? 0 : MIN(2 * queue->backoff + 1, MAX_BACKOFF);
    queue->skipped = 0;
}

bool queue_take(struct queue *queue, bool may_wait, struct list *jobs)
{
    pthread_mutex_lock(&queue->lock);
    if (may_wait) {
        wait_for(queue, 1, QUEUE_IDLE_MILLISECONDS);
        wait_for_batch(queue);
    }
    queue->last_lengths[1] = queue->last_lengths[0];
    queue->last_lengths[0] = queue->length;
    *jobs = queue->jobs;
    queue->jobs = (struct list){0};
    queue->length = 0;
    queue->urgent = false;
    const bool open = queue->open;
    pthread_mutex_unlock(&queue->lock);
    return open;
}
