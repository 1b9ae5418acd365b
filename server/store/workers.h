/* Threads for work that is too slow for a network thread. Each has its own reading connection. */
#pragma once

#include "base/list.h"
#include "base/log.h"
#include "db/db.h"

struct workers;

struct task {
    struct link link;
    void (*run)(struct task *task, struct db *reader);
};

/* `niceness` is that of nice(1): a higher one leaves more CPU time to the network threads. */
struct problem workers_open(const char *database, size_t threads, int niceness,
                            struct workers **workers);

/* While they are paused, tasks are queued but not started. Any thread. */
void workers_set_paused(struct workers *workers, bool paused);

/* Any thread. The queue is bounded: a task that is refused is not run. */
struct problem workers_submit(struct workers *workers, struct task *task);

/* Calls `read` inside a transaction of a worker's connection, so that it sees one state of the
 * database. Returns the database's failure if there was one, and otherwise what `read` returned. */
struct problem workers_read(struct db *reader, const struct log *log,
                            struct problem (*read)(void *context), void *context);

/* Runs the queued tasks first. */
void workers_close(struct workers *workers);
