/* Threads for work that is too slow for a network thread. Each has its own reading connection. */
#pragma once

#include "base/list.h"
#include "base/log.h"
#include "db/db.h"

struct workers;

struct task {
    struct link link;
    void (*run)(struct task *task, struct db *reader);
    uint64_t owner; /* whose work it is: address_network() of a caller, or 0 for trusted work */
};

/* `niceness` is that of nice(1): a higher one leaves more CPU time to the network threads. */
struct problem workers_open(const char *database, size_t threads, int niceness,
                            struct workers **workers);

/* While they are paused, tasks are queued but not started. Any thread. */
void workers_set_paused(struct workers *workers, bool paused);

/* Queues a task, or refuses it and does not run it. Owners take turns, and each one's tasks start
 * in order. The queue is bounded, and no owner but 0 may hold more places than are still free, so
 * one address can neither fill it nor keep others waiting. Any thread. */
struct problem workers_submit(struct workers *workers, struct task *task);

/* Calls `read` inside a transaction of a worker's connection, so that it sees one state of the
 * database. Returns the database's failure if there was one, and otherwise what `read` returned. */
struct problem workers_read(struct db *reader, const struct log *log,
                            struct problem (*read)(void *context), void *context);

/* For a `read` that can do without the database: returns whether that has failed, and then starts a
 * new transaction, so that the failure does not count. */
bool workers_drop_failure(struct db *reader);

/* Runs the queued tasks first. */
void workers_close(struct workers *workers);
