#include "server/store/queue.h"

#include <time.h>

enum {
    MAX_QUEUED = 8192,
    WORTH_A_COMMIT = 32, /* jobs */
    IDLE_MILLISECONDS = 100,
    GATHERING_MILLISECONDS = 20,
    MAX_UNWAITED = 1023, /* commits */
};

void queue_init(struct queue *queue)
{
    *queue = (struct queue){0};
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

static bool is_worth_a_commit(const struct queue *queue)
{
    return queue->hurried || queue->length >= WORTH_A_COMMIT || !queue->open;
}

enum queue_answer queue_add(struct queue *queue, struct job *job)
{
    job->link = (struct link){0};
    pthread_mutex_lock(&queue->lock);
    const enum queue_answer answer = !queue->open                 ? QUEUE_CLOSED
                                     : queue->length < MAX_QUEUED ? QUEUE_TAKEN
                                                                  : QUEUE_FULL;
    if (answer == QUEUE_TAKEN) {
        list_append(&queue->jobs, &job->link);
        queue->length++;
        queue->hurried |= !job->batchable;
    }
    const bool is_news = queue->length == 1 || is_worth_a_commit(queue);
    pthread_mutex_unlock(&queue->lock);
    if (is_news)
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

/* With the lock held: until the queue has that many jobs, or is worth a commit. */
static void wait_for(struct queue *queue, size_t jobs, long milliseconds)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    const long nanoseconds = until.tv_nsec + milliseconds * 1000000;
    until = (struct timespec){until.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    while (queue->length < jobs && !is_worth_a_commit(queue) &&
           pthread_cond_clockwait(&queue->changed, &queue->lock, CLOCK_MONOTONIC, &until) == 0)
        continue;
}

/* A commit writes some 12 kB however little it holds, so a steady trickle of reports would wear a
 * disk out. Patient jobs therefore wait for company. None comes where the callers are few and each
 * awaits its answer, so after each wait in vain, twice as many commits go without one. */
static void gather(struct queue *queue)
{
    if (!queue->length || is_worth_a_commit(queue))
        return;
    if (queue->unwaited < queue->to_go_unwaited) {
        queue->unwaited++;
        return;
    }
    wait_for(queue, WORTH_A_COMMIT, GATHERING_MILLISECONDS / 2);
    const size_t halfway = queue->length;
    wait_for(queue, WORTH_A_COMMIT, GATHERING_MILLISECONDS / 2);
    const bool in_vain = queue->length == halfway && !is_worth_a_commit(queue);
    queue->to_go_unwaited = in_vain ? MIN(2 * queue->to_go_unwaited + 1, MAX_UNWAITED) : 0;
    queue->unwaited = 0;
}

bool queue_take(struct queue *queue, bool may_wait, struct list *jobs)
{
    pthread_mutex_lock(&queue->lock);
    if (may_wait) {
        wait_for(queue, 1, IDLE_MILLISECONDS);
        gather(queue);
    }
    *jobs = queue->jobs;
    queue->jobs = (struct list){0};
    queue->length = 0;
    queue->hurried = false;
    const bool open = queue->open;
    pthread_mutex_unlock(&queue->lock);
    return open;
}
