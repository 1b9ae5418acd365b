/* For the files of server/releases/ alone. */
#pragma once

#include "server/releases/releases.h"

#include <pthread.h>

struct releases {
    const struct services *services;
    struct arena arena;
    struct blob_store blob_store;
    struct snapshot_slot repository;
    pthread_mutex_t accepting; /* held from the check of signed metadata until its commit */

    /* Only the store's thread uses these. */
    bool reload_needed;
    int64_t retry_due; /* on the steady clock */
};

/* Refuses, or writes. `before` is what the transaction holds so far. */
typedef struct problem releases_writer(void *context, const struct repository *before,
                                       struct db *db, struct instant now);

/* Runs `write` on the store's thread, and puts the new catalogue in place after the commit. */
struct problem releases_change(struct releases *releases, releases_writer *write, void *context);

/* Signs a new snapshot and timestamp for the root and the targets that the transaction holds. */
void releases_sign_online(struct db *db, int64_t wall);
