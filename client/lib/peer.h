/* The inside of libmuster: what the game's thread and the library's own share. */
#pragma once

#include "base/random.h"
#include "client/lib/muster.h"
#include "client/net/version_check.h"

#include <pthread.h>

enum duty {
    DUTY_REGISTER,
    DUTY_REPORT,
    DUTY_CHECK,
    DUTIES,
};

/* A duty's latest outcome. It replaces one that the game has not polled, so nothing piles up. */
struct news {
    struct arena arena;
    const struct muster_lease *lease;
    const struct muster_update *update;
};

struct failure {
    struct problem problem;
    int64_t retry_in;
};

struct muster {
    /* Fixed once it is open. */
    struct arena arena;
    struct muster_options options; /* for its callbacks */
    struct http_client *client;
    const char *id;
    const char *identity;     /* the members that registrations and reports share */
    const char *registration; /* a body, or NULL */
    struct check check;
    struct uuid install;
    pthread_t thread;

    int64_t tick; /* the game's thread's */

    pthread_mutex_t lock; /* for what follows; never held across a call to the server or the game */
    pthread_cond_t changed;
    bool closing;
    struct news news[DUTIES];
    struct failure failures[DUTIES];
    bool wants_report;
    struct buffer report; /* a body that the game has filled */
};

/* The library's thread: does each duty when it is due, and leaves once `closing` is set. Takes a
 * struct muster. */
void *peer_work(void *muster);
