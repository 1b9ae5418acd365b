/* The forms that admins have lately sent to the console, so that a form sent twice acts once, and
 * the page after it can say what was done.
 *
 * The caller derives each key from the session and the form. The latest 512 are kept, in memory
 * only, on every server that shares the database. Claiming and settling are for a worker, and fall
 * back on this server's memory if the database fails. Nothing is locked under this module's lock.
 */
#pragma once

#include "server/store/store.h"

struct submissions;

/* Any text may be NULL. */
struct submission {
    int64_t at;          /* on the steady clock */
    const char *place;   /* the page that follows it */
    const char *message; /* what it did; NULL while it is being carried out */
    const char *secret;  /* a new token, which the caller has sealed */
    const char *draft;   /* the values of a form that was sent after its session had ended */
};

struct submissions *submissions_open(struct store *store);
void submissions_close(struct submissions *submissions);

/* Stores a copy of the submission and returns NULL, unless the key is taken. Then it returns a copy
 * of the earlier one, in the arena. */
const struct submission *submissions_claim(struct submissions *submissions, uint64_t key,
                                           const struct submission *submission,
                                           struct arena *arena);

/* Replaces a claimed submission. With NULL, frees its key. */
void submissions_settle(struct submissions *submissions, uint64_t key,
                        const struct submission *submission);

/* Returns a copy in the arena, or NULL. */
const struct submission *submissions_find(struct submissions *submissions, uint64_t key,
                                          struct arena *arena);
