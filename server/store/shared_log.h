/* This server's place in the log of changes, where several servers share the database. It applies
 * the others' entries in order, and appends one for each of its own transactions that wrote.
 * Private to server/store/, and only for the store's thread. */
#pragma once

#include "base/log.h"
#include "db/shared/change_log.h"
#include "server/store/transaction.h"

struct shared_log {
    struct db *db;
    const struct log *log;
    change_subscriber *apply;
    void *context;
    /* Set for a server. A command may run on any machine, so its clock does not move the log's. */
    bool sets_time;

    struct log_entry last; /* that memory shows */
    bool is_clock_behind;
    int64_t trim_due; /* on the system's steady clock */
    int64_t measure_due;

    /* Any thread may read these. */
    atomic_bool is_stale; /* the log no longer has the last entry, so memory is of no use */
    _Atomic int64_t database_bytes;
};

/* Starts at the end of the log. The first four members must be set. */
struct problem shared_log_open(struct shared_log *shared);

/* Applies the entries that the open transaction sees, or fails it. */
void shared_log_catch_up(struct shared_log *shared);

/* Does the same outside a transaction, without holding up any other server. */
struct problem shared_log_follow(struct shared_log *shared);

/* Returns the time, with a wall time that is no earlier than that of any entry so far. */
struct instant shared_log_now(struct shared_log *shared);

/* Commits a transaction that has caught up under the write lock. If the connection breaks, it finds
 * out what became of the commit. Only where that takes too long is it PROBLEM_OUTCOME_UNKNOWN, and
 * a stored entry is then applied later like another server's. */
struct problem shared_log_commit(struct shared_log *shared, struct transaction *transaction);
