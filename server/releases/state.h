/* For the files of server/releases/ alone. */
#pragma once

#include "server/releases/releases.h"

#include <pthread.h>

struct releases {
    const struct services *services;
    struct arena arena;
    struct blob_store blob_store;
    int64_t periodic_task_due; /* steady; the store thread's */
    pthread_mutex_t accepting; /* held from the check of a handover to its commit */
    pthread_mutex_t lock;      /* for the pointer, which only the store's thread sets */
    struct repository *repository;
};

/* Refuses, or writes. `before` is what the transaction holds so far. */
typedef struct problem releases_writer(void *context, const struct repository *before,
                                       struct db *db, struct instant now);

/* Runs `write` on the store's thread, and puts the new catalogue in place after the commit. */
struct problem releases_change(struct releases *releases, releases_writer *write, void *context);

/* Signs a new snapshot and timestamp for the root and the targets that the transaction holds. */
void releases_sign_online(struct db *db, int64_t wall);
