/* The jobs that wait for the store's thread, and when they are worth a commit. Any thread may add,
 * and one takes. For the files of server/store/ alone. */
#pragma once

#include "server/store/store.h"

#include <pthread.h>

struct queue {
    pthread_mutex_t lock; /* for what follows */
    pthread_cond_t changed;
    struct list jobs;
    size_t length;
    bool hurried; /* one of them is not patient */
    bool open;
    size_t to_go_unwaited; /* commits between two waits for company */
    size_t unwaited;
};

/* It starts closed. */
void queue_init(struct queue *queue);
void queue_free(struct queue *queue);

/* Returns whether it was open. */
bool queue_set_open(struct queue *queue, bool open);

enum queue_answer {
    QUEUE_TAKEN,
    QUEUE_FULL,
    QUEUE_CLOSED,
};

enum queue_answer queue_add(struct queue *queue, struct job *job);
size_t queue_length(struct queue *queue);

/* Takes all jobs, which may be none. With `may_wait`, it first waits for them, about a tenth of a
 * second at most. Returns whether the queue is still open. */
bool queue_take(struct queue *queue, bool may_wait, struct list *jobs);
