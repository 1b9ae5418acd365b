/* The repository of signed releases. The admin signs the root and the list of targets elsewhere.
 * The server checks what it is handed, signs the snapshot and the timestamp with keys of its own,
 * and chooses which of the signed releases an install is offered.
 *
 * Any thread may hold the catalogue. The other calls wait for the disk. */
#pragma once

#include "server/releases/blob_store.h"
#include "server/releases/repository.h"
#include "server/services.h"

struct releases;

struct problem releases_open(const struct services *services, struct releases **releases);
/* After the store has stopped. */
void releases_close(struct releases *releases);

/* Keeps the snapshot and the timestamp signed. */
periodic_task releases_tick;

/* The present catalogue, until snapshot_release(). */
const struct repository *releases_hold(struct releases *releases);

const struct blob_store *releases_blob_store(const struct releases *releases);

/* Makes a key that the next root may name for the snapshot or the timestamp. */
struct problem releases_new_key(struct releases *releases, struct tuf_key *key);

/* What the admin has signed. */
struct signed_metadata {
    ARRAY_OF(const char *) roots; /* in order. Those that the server has are only compared */
    const char *targets;
    const int64_t *percent; /* for what is new on a track. NULL for its widest so far, or 100 */
    bool restoring;         /* releases whose files are lost stay hidden, and are no fault */
};

/* Takes all of it or nothing. The same handover again changes nothing. */
struct problem releases_accept(struct releases *releases, const struct signed_metadata *received);

/* The releases of one version. An empty platform or track selects all. */
struct selection {
    struct release_id id;
    struct label track;
};

/* Both count the releases that they touched, and give PROBLEM_NOT_FOUND for none. */
struct problem releases_roll_out(struct releases *releases, const struct selection *selection,
                                 int64_t percent, int64_t *count);
/* For good. Installs that have it keep it. */
struct problem releases_withdraw(struct releases *releases, const struct selection *selection,
                                 int64_t *count);
