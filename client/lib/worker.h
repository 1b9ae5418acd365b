/* The inside of libmuster: the state that the game's thread shares with the library's worker
 * thread.
 *
 * The worker (worker.c) makes every network call. It has three periodic tasks, and runs each at the
 * interval that the server asks for, with backoff after a failure. It stores each task's latest
 * result in struct muster. The game's thread (muster.c) takes the results in muster_poll() and
 * calls the game's callbacks, so the game never waits for the network and is never called on
 * another thread.
 *
 * A report goes both ways: the worker sets `wants_report`, muster_poll() has the game fill in a
 * body and stores it in `report`, and the worker sends it. */
#pragma once

#include "base/os/thread.h"
#include "base/random.h"
#include "client/lib/muster.h"
#include "client/net/version_check.h"

enum peer_task {
    PEER_REGISTER,
    PEER_REPORT,
    PEER_CHECK,
    PEER_TASKS,
};

/* A task's latest result. It replaces one that the game has not polled, so memory stays bounded. */
struct peer_result {
    struct arena arena; /* owns the lease or the update */
    const struct muster_lease *lease;
    const struct muster_update *update;
};

struct peer_failure {
    struct problem problem;
    int64_t retry_in; /* milliseconds */
};

struct muster {
    /* These do not change after muster_open(), so both threads read them without the lock. */
    struct arena arena;
    struct muster_options options; /* only the callbacks and `user` stay valid */
    struct http_client *client;
    const char *id;
    const char *common_json;       /* the JSON members that registrations and reports share */
    const char *registration_body; /* NULL if the peer does not register */
    struct version_check check;
    struct uuid install;
    struct thread *thread;

    int64_t tick; /* of the last report; only the game's thread uses it */

    /* The monitor's lock guards the members below. It is the library's only lock, and is never held
     * during a call to the server or to the game. */
    struct monitor *monitor; /* wakes the worker when `closing` or `report` is set */
    bool closing;
    struct peer_result results[PEER_TASKS];
    struct peer_failure failures[PEER_TASKS];
    bool wants_report;
    struct buffer report; /* a body that the game has filled in and the worker has not yet taken */
};

/* The worker thread's function, whose argument is a struct muster. It runs each task when it is
 * due. Once `closing` is set, it tells the server that the peer is leaving, and returns. */
void worker_run(void *muster);
