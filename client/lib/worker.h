/* The inside of libmuster: the state that the game's thread shares with the library's worker
 * thread.
 *
 * The worker (worker.c) makes every HTTP call. It has three periodic tasks, and runs each at the
 * interval that the server asks for, with backoff after a failure. It stores each task's latest
 * result in struct muster. The game's thread (muster.c) takes the results in muster_poll() and
 * calls the game's callbacks, so the game never waits for the network and is never called on
 * another thread.
 *
 * A report goes both ways: the worker sets `wants_report`, muster_poll() has the game fill in a
 * body and stores it in `report`, and the worker sends it. So do the game's single calls (calls.h).
 *
 * Links have a thread of their own (links/node.h), to which the worker passes each lease. */
#pragma once

#include "base/list.h"
#include "base/os/thread.h"
#include "base/random.h"
#include "client/lib/links/runner.h"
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
    struct arena arena; /* owns the rest */
    const struct muster_lease *lease;
    ARRAY_OF(const char *) handles; /* of the lease's contacts that take links */
    const struct muster_update *update;
    ARRAY_OF(const char *) blacklisted;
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
    const char *registration_json; /* the members of its body, or NULL if it does not register */
    const char *channel;           /* or NULL */
    struct link_runner *links;     /* or NULL */
    void (*on_contacts)(void *user, const char *const *handles, size_t count);
    struct version_check check;
    struct uuid install;
    struct thread *thread;

    /* Only the game's thread uses these. */
    int64_t tick; /* of the last report */
    void (*on_blacklisted)(void *user, const char *name);
    size_t call_count; /* that are queued, under way or answered */

    /* The monitor's lock guards the members below. It is never held during a call to the server, to
     * the game or to the links. */
    struct monitor *monitor; /* wakes the worker when it has something to do */
    bool closing;
    struct peer_result results[PEER_TASKS];
    struct peer_failure failures[PEER_TASKS];
    bool wants_report;
    struct buffer report;  /* a body that the game has filled in and the worker has not yet taken */
    struct buffer listing; /* as JSON, or empty */
    struct problem listing_refusal;
    bool wants_renewal; /* the listing or the contacts have changed */
    struct list calls;
    struct list answered_calls;
};

/* The worker thread's function, whose argument is a struct muster. It runs each task when it is
 * due. Once `closing` is set, it tells the server that the peer is leaving, and returns. */
void worker_run(void *muster);

/* Asks for a registration before it is due. Any thread may call it, without the lock. */
void worker_ask_for_renewal(void *muster);

/* Works like document_read(). A reply that is not Muster's, such as a hotel's sign-in page, means
 * that the call never reached the server, so it gives PROBLEM_UNAVAILABLE. */
struct problem worker_read_reply(struct span reply,
                                 const char *(*read)(json_t *reply, void *context), void *context);
