/* Sign-ins to the console. They live in memory, so a restart signs everyone out, unless the
 * database is shared: it then has them too, and they hold on every server. A browser has only a
 * session's secret, never the token, and the server keeps only that secret's hash. */
#pragma once

#include "server/access/tokens.h"

#define SESSION_LIFETIME (12 * HOUR)

enum {
    SESSION_SECRET_SIZE = 65,
};

struct sessions;

struct session {
    char secret[SESSION_SECRET_SIZE];   /* for the cookie */
    char form_key[SESSION_SECRET_SIZE]; /* in each form; another site cannot know it */
    int64_t token;
};

struct problem sessions_open(struct store *store, struct sessions **sessions);
void sessions_close(struct sessions *sessions);

/* Starts a session for a token. If that has 64 already, or there are 1,024 in all, the oldest ends.
 * For a worker. If the database fails, the session holds on this server alone. */
struct session sessions_start(struct sessions *sessions, int64_t token, struct instant now);

/* Copies the session with that secret. Returns false if there is none, or it has expired. */
bool sessions_find(struct sessions *sessions, struct span secret, struct instant now,
                   struct session *session);

/* Ends it here at once. The completion is finished, never with a problem, once the other servers
 * have been told. */
void sessions_end(struct sessions *sessions, const struct session *session, struct arena *arena,
                  struct completion *completion);

/* These seal a text so that only a request of that session can read it, and open it. Both give NULL
 * for NULL, and their result is in the arena. */
const char *sessions_seal(const struct session *session, const char *text, struct arena *arena);
const char *sessions_unseal(const struct session *session, const char *sealed, struct arena *arena);

/* Compares a secret or a form key in constant time. */
bool sessions_secret_equals(const char secret[SESSION_SECRET_SIZE], struct span given);
