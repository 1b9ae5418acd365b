/* The queue of jobs that wait for the store's thread, and the decision when to commit them. Any
 * thread may add, and one takes. Private to server/store/. */
#pragma once

#include "server/store/store.h"

#include <pthread.h>

enum {
    QUEUE_CAPACITY = 8192,
    QUEUE_BATCH_SIZE = 256,
    QUEUE_BATCH_MILLISECONDS = 80,
    QUEUE_IDLE_MILLISECONDS = 100,
};

struct queue {
    /* The monotonic clock in milliseconds, and a wait for `changed` that returns false once that
     * clock has reached the deadline. A test replaces both, so that no real time passes. */
    int64_t (*now)(void);
    bool (*wait)(struct queue *queue, int64_t deadline);

    pthread_mutex_t lock; /* guards all that follows */
    pthread_cond_t changed;
    struct list jobs;
    size_t length;
    bool urgent; /* one of the jobs is not batchable */
    bool open;
    size_t backoff; /* how many commits go without waiting for a batch, between two that wait */
    size_t skipped; /* how many have done so since the last wait */
    size_t last_lengths[2]; /* of the last two batches */
    size_t wanted;          /* the number of jobs that the taker is waiting for */
};

/* The queue starts closed. */
void queue_init(struct queue *queue);
void queue_free(struct queue *queue);

/* Returns whether it was open before. */
bool queue_set_open(struct queue *queue, bool open);

enum queue_answer {
    QUEUE_TAKEN,
    QUEUE_FULL,
    QUEUE_CLOSED,
};

enum queue_answer queue_add(struct queue *queue, struct job *job);
size_t queue_length(struct queue *queue);

/* Moves all jobs to `jobs`, oldest first. With `may_wait`, it first waits up to
 * QUEUE_IDLE_MILLISECONDS for a job, and then up to QUEUE_BATCH_MILLISECONDS for a full batch.
 * Returns whether the queue is still open. */
bool queue_take(struct queue *queue, bool may_wait, struct list *jobs);
