/* The store: the one thread that writes to the database.
 *
 * Every write is a job, and goes through the same four steps:
 *
 *     test      the job reads, and may return a refusal
 *     write     it writes its rows, and describes what it did as changes (change.h)
 *     commit    one transaction holds all the jobs that were queued, so they share one disk flush
 *     apply     subscribers apply the changes to memory, and only then is each caller answered
 *
 * So whatever was acknowledged is on disk and visible, and a failed commit leaves nothing in memory
 * to undo. Between batches of jobs, the thread runs the subjects' periodic tasks.
 *
 * Where servers share the database (shared_log.h), a transaction starts by taking the one write
 * lock and applying the other servers' changes. So a job is tested against every earlier write, and
 * a task that has found work due must look again inside its job. Between transactions, the thread
 * applies the others' changes ten times a second.
 *
 * Until store_start(), the thread that opened the store counts as the store's thread. The store's
 * own locks guard its queue and its health, and nothing is locked under them. app.h gives the order
 * of all locks. */
#pragma once

#include "base/completion.h"
#include "base/list.h"
#include "base/log.h"
#include "server/store/transaction.h"

struct store;

/* Runs on the store's thread, and sees the rows that earlier jobs of its transaction wrote. A job
 * that returns a refusal must have left every row as it was. Its changes are dropped. It need not
 * check its queries: if one fails, the commit fails for every job of the transaction. */
typedef struct problem job_function(void *context, struct transaction *transaction);

struct job {
    job_function *run;
    void *context;
    /* Gets the commit's failure, else the job's refusal, else no problem. */
    struct completion *completion;
    bool batchable;   /* it may wait up to 80 ms, so that more jobs share its commit */
    struct link link; /* the store's own */
};

/* Runs before each batch of jobs, and ten times a second when there is none. It should keep its
 * transactions short, and return true if more work is due at once. `last` is true for one final
 * call, when the store stops. */
typedef bool periodic_task(void *context, struct instant now, bool last);

/* `location` is as in db/db.h. A store that is set must be closed, also after a problem. */
struct problem store_open(const char *location, const struct log *log, struct store **store);
/* Before store_start(). Tasks run in the order in which they were added. */
void store_add_periodic_task(struct store *store, periodic_task *task, void *context);
/* Optional, before store_start(): queues jobs from now on, where it would refuse them. */
void store_accept_jobs(struct store *store);
void store_start(struct store *store);
/* Finishes the queued jobs, or refuses them if the store never started. Later ones are refused. */
void store_stop(struct store *store);
void store_close(struct store *store);

/* Queues the job, and returns at once. The job must last until its completion is finished, which
 * happens within this call if the queue is full. Any thread. */
void store_submit(struct store *store, struct job *job);

/* Submits a job and waits for its outcome. With NULL for `run`, it waits as store_catch_up() does.
 * Not for a network thread or the store's thread. */
struct problem store_run(struct store *store, job_function *run, void *context);

/* Runs a job at once, in a transaction of its own. Only for the store's thread: in a periodic task,
 * or while a subject opens. */
struct problem store_run_here(struct store *store, job_function *run, void *context);

/* The same for a job that only reads. It holds up no other server, however long it takes, and sees
 * the rows as of the last change that was applied. A subscriber may call it too, and may then see
 * later rows. */
struct problem store_read_here(struct store *store, job_function *run, void *context);

/* Returns the time as a transaction would have it. Only for the store's thread. */
struct instant store_now(const struct store *store);

/* Any thread may call these four. */

/* Whether other servers may write to the database too. */
bool store_is_shared(const struct store *store);
/* Whether this server has missed changes for good. It then refuses all jobs, and must be opened
 * anew. */
bool store_is_stale(const struct store *store);
/* Finishes the job's completion once memory shows all that any server has committed so far, or once
 * that has failed. The job has no `run`. */
void store_catch_up(struct store *store, struct job *job);
/* Returns the size of a shared database as it lately was. */
int64_t store_shared_bytes(const struct store *store);

/* Has `subscriber` called for each change of that kind until the store closes. A subject subscribes
 * right after the transaction that loads it, so that it neither misses a change nor gets one twice.
 * It may be called while the store runs, from one thread at a time. */
void store_subscribe(struct store *store, enum change_kind kind, change_subscriber *subscriber,
                     void *context);

/* Calls the subscribers of a local change, after the caller has altered the memory. Any thread. */
void store_announce(struct store *store, enum change_kind kind);

/* Waits until each periodic task has run once more, and none is catching up. */
void store_wait_for_tasks(struct store *store);

/* For a periodic task that needs more rounds until memory shows all that was committed. */
void store_note_catching_up(struct store *store);

/* Tries a write, so that store_health() is right before the first job. Before store_start(). */
void store_probe(struct store *store);

/* Waits until no periodic task has more work due. */
void store_wait_idle(struct store *store);

/* Starts to log jumps of the wall clock, also one since the last run. A server calls this before it
 * adds periodic tasks. */
struct problem store_watch_clock(struct store *store);

#define CLOCK_JUMP_GRACE (3 * DAY)

/* Returns the wall time by which to decide what is old enough to delete. It ignores a forward jump
 * of the clock until the server has run for `grace` since, which is CLOCK_JUMP_GRACE at most, so a
 * wrong clock deletes nothing. Without store_watch_clock() it is 0. Only for the store's thread. */
int64_t store_retention_wall(const struct store *store, struct instant now, int64_t grace);

/* Returns how many jobs wait for the next transaction. Any thread. */
size_t store_queued(struct store *store);

/* Returns the reason of the last failed commit, until a later commit succeeds. Any thread. */
struct problem store_health(struct store *store);
