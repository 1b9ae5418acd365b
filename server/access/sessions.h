/* Sign-ins to the console. They live in memory, so a restart signs everyone out. A browser holds
 * only a session's secret, never the token. Any thread may call. */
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
    int64_t ends; /* on the steady clock */
};

struct sessions *sessions_open(void);
void sessions_close(struct sessions *sessions);

/* Starts a session for a token. If there are already 64, the oldest ends. */
struct session sessions_start(struct sessions *sessions, int64_t token, struct instant now);

/* Copies the session with that secret. Returns false if there is none, or it has expired. */
bool sessions_find(struct sessions *sessions, struct span secret, struct instant now,
                   struct session *session);

void sessions_end(struct sessions *sessions, const struct session *session);

/* Compares a secret or a form key in constant time. */
bool sessions_secret_equals(const char secret[SESSION_SECRET_SIZE], struct span given);
