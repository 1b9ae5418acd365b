/* The one thread that writes to the database. It commits whatever jobs have queued up in one
 * transaction, so that many callers share one wait for the disk, and does the subjects' chores in
 * between. */
#pragma once

#include "base/list.h"
#include "base/log.h"
#include "db/db.h"

struct store;

/* Both functions run on the store's thread. */
struct job {
    struct link link;
    /* Tests, then writes. It sees what the jobs before it wrote. `now` is one for all of them. */
    void (*write)(struct job *job, struct db *db, struct instant now);
    /* After the commit, in order, with NULL. After a rollback, in reverse order, so that each job
     * can undo what it changed in memory. The job may be freed here. */
    void (*finish)(struct job *job, const struct problem *failure);
    bool batchable; /* it may wait some milliseconds for others to share its commit */
};

/* Runs before each batch of jobs, and ten times a second when there is none. It makes its own
 * transactions, and keeps each short. It returns true if more is due at once. `last` is set once,
 * when the store stops. */
typedef bool periodic_task_function(void *context, struct instant now, bool last);

/* Until store_start(), the calling thread stands for the store's thread. */
struct problem store_open(const char *path, const struct log *log, struct store **store);
void store_add_periodic_task(struct store *store, periodic_task_function *periodic_task,
                             void *context);
void store_start(struct store *store);
/* Finishes the queued jobs. Later ones are refused. */
void store_stop(struct store *store);
void store_close(struct store *store);

/* Any thread. Where a full queue refuses the job, neither of its functions is called. */
struct problem store_submit(struct store *store, struct job *job);

/* Runs `write` as a job and waits for the commit: not for a network thread. `write` returns a
 * refusal before it changes anything. `finish` may be NULL, and is otherwise called on the store's
 * thread, like a job's, if `write` did not refuse. */
struct problem store_run(struct store *store,
                         struct problem (*write)(void *context, struct db *db, struct instant now),
                         void (*finish)(void *context, bool committed), void *context);

/* Waits until the chores have caught up with the clock. For callers that move it themselves. */
void store_wait_idle(struct store *store);

/* A transaction of a chore, or of a subject that is being opened. */
struct db *store_begin(struct store *store);
struct problem store_commit(struct store *store);

/* For a server, before it adds chores: logs each jump of the wall clock, also since the last run.
 */
struct problem store_watch_clock(struct store *store);

#define CLOCK_JUMP_GRACE (3 * DAY)

/* For the store's thread: the wall time by which to delete what is old. It leaves out a jump
 * forward until the server has run for `patience` since, CLOCK_JUMP_GRACE at most. Where the clock
 * is not watched it is 0, so that nothing is old. */
int64_t store_retention_wall(const struct store *store, struct instant now, int64_t grace);

/* Any thread. A number that changes with every commit that changes a row. It is 0 while such a
 * commit's jobs are being finished, when memory may not yet agree with the disk. */
uint64_t store_revision(const struct store *store);

/* Any thread. The jobs that wait for the next transaction. */
size_t store_queued(struct store *store);

/* Any thread. From a failed write to the next one that works, the reason. */
struct problem store_health(struct store *store);
