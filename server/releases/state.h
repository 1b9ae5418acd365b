/* The subject's private state, which the files of server/releases/ share. */
#pragma once

#include "server/releases/releases.h"
#include "server/store/workers.h"

#include <pthread.h>

struct releases {
    const struct services *services;
    struct arena arena;
    struct blob_store blob_store;
    struct snapshot_slot repository;
    pthread_mutex_t accepting; /* see releases_exclusively() */

    /* These are for a shared database. */
    struct workers *fetchers;
    struct task sweep;
    atomic_bool is_sweep_queued;

    /* Only the store's thread uses these. */
    bool reload_needed;
    int64_t retry_due; /* on the steady clock */
};

/* Calls `work` while no other thread of any server does, and with the latest repository. That lasts
 * from the verification of signed metadata until its commit, so that the keys, metadata and files
 * that were checked cannot change in between. Pruning and making blocks need it too. */
struct problem releases_exclusively(struct releases *releases,
                                    struct problem (*work)(struct releases *releases,
                                                           void *context),
                                    void *context);

/* Writes rows, or returns a refusal and writes nothing. `before` is the repository as the
 * transaction sees it. */
typedef struct problem releases_writer(void *context, const struct repository *before,
                                       struct db *db, struct instant now);

/* Runs `write` on the store's thread, and waits until the new repository has been published. */
struct problem releases_change(struct releases *releases, releases_writer *write, void *context);

/* Signs a new snapshot and timestamp for the root and the targets that the transaction holds. */
void releases_sign_online(struct db *db, int64_t wall);

/* Does the same for a database that has just been restored, with versions above any that the server
 * can have signed since the backup. */
void releases_sign_restored(struct db *db, int64_t wall);
