#include "server/access/sessions.h"

#include <pthread.h>
#include <sodium.h>
#include <stdlib.h>

enum {
    MAX_SESSIONS = 64,
};

struct sessions {
    pthread_mutex_t lock;
    struct session all[MAX_SESSIONS]; /* a free one has `ends` 0 */
};

struct sessions *sessions_open(void)
{
    struct sessions *sessions = memory_alloc(1, sizeof *sessions);
    pthread_mutex_init(&sessions->lock, NULL);
    return sessions;
}

void sessions_close(struct sessions *sessions)
{
    if (!sessions)
        return;
    pthread_mutex_destroy(&sessions->lock);
    free(sessions);
}

static void make_secret(char secret[SESSION_SECRET_SIZE])
{
    unsigned char bytes[SESSION_SECRET_SIZE / 2];
    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2hex(secret, SESSION_SECRET_SIZE, bytes, sizeof bytes);
}

struct session sessions_start(struct sessions *sessions, int64_t token, struct instant now)
{
    struct session session = {.token = token, .ends = now.steady + SESSION_LIFETIME};
    make_secret(session.secret);
    make_secret(session.form_key);
    pthread_mutex_lock(&sessions->lock);
    struct session *oldest = sessions->all;
    for (struct session *each = sessions->all; each < sessions->all + MAX_SESSIONS; each++)
        oldest = each->ends < oldest->ends ? each : oldest;
    *oldest = session;
    pthread_mutex_unlock(&sessions->lock);
    return session;
}

bool sessions_secret_equals(const char secret[SESSION_SECRET_SIZE], struct span given)
{
    return given.length == SESSION_SECRET_SIZE - 1 &&
           sodium_memcmp(secret, given.data, given.length) == 0;
}

bool sessions_find(struct sessions *sessions, struct span secret, struct instant now,
                   struct session *session)
{
    bool found = false;
    pthread_mutex_lock(&sessions->lock);
    for (size_t i = 0; i < MAX_SESSIONS && !found; i++) {
        found = sessions->all[i].ends > now.steady &&
                sessions_secret_equals(sessions->all[i].secret, secret);
        if (found)
            *session = sessions->all[i];
    }
    pthread_mutex_unlock(&sessions->lock);
    return found;
}

void sessions_end(struct sessions *sessions, const struct session *session)
{
    pthread_mutex_lock(&sessions->lock);
    for (size_t i = 0; i < MAX_SESSIONS; i++)
        if (sessions_secret_equals(sessions->all[i].secret, span_of(session->secret)))
            sessions->all[i] = (struct session){0};
    pthread_mutex_unlock(&sessions->lock);
}
