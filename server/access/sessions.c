/* CHANGE_SESSION holds the hash, the token's id, and the milliseconds left, which are 0 at the end.
 */
#include "server/access/sessions.h"

#include "db/shared/sessions.h"

#include <pthread.h>
#include <sodium.h>
#include <stdlib.h>

enum {
    MAX_SESSIONS = 1024,
    MAX_SESSIONS_PER_TOKEN = 64,
};

struct session_slot {
    struct digest hash;
    int64_t token;
    int64_t ends; /* on the steady clock, or 0 in a free slot */
};

struct sessions {
    struct store *store;
    pthread_mutex_t lock;
    struct session_slot slots[MAX_SESSIONS];
};

static struct digest hash_of(struct span secret)
{
    return content_of_bytes(secret).digest;
}

/* Takes the place of the same session, or else of the one that ends first. A token that has its
 * share replaces one of its own, so that a builder cannot sign an admin out. */
static void put(struct sessions *sessions, const struct session_slot *session)
{
    pthread_mutex_lock(&sessions->lock);
    struct session_slot *same = NULL;
    struct session_slot *oldest = sessions->slots;
    struct session_slot *own_oldest = NULL;
    size_t own = 0;
    for (struct session_slot *each = sessions->slots; each < sessions->slots + MAX_SESSIONS;
         each++) {
        same = digest_equal(&each->hash, &session->hash) ? each : same;
        oldest = each->ends < oldest->ends ? each : oldest;
        if (each->token == session->token && (!own++ || each->ends < own_oldest->ends))
            own_oldest = each;
    }
    if (same || session->ends)
        *(same ? same : own >= MAX_SESSIONS_PER_TOKEN ? own_oldest : oldest) = *session;
    pthread_mutex_unlock(&sessions->lock);
}

static void apply_change(void *sessions, const struct change *change)
{
    struct unpacker from = change_unpacker(change);
    struct session_slot session;
    unpack_bytes(&from, &session.hash, sizeof session.hash);
    session.token = (int64_t)unpack_number(&from);
    const int64_t left = (int64_t)unpack_number(&from);
    session.ends = left ? change->now.steady + left : 0;
    put(sessions, &session);
}

static struct problem write_session(void *context, struct transaction *transaction)
{
    const struct session_slot *session = context;
    const int64_t wall = transaction->now.wall;
    const int64_t left = session->ends ? SESSION_LIFETIME : 0;
    db_sessions_put(transaction->db,
                    &(struct session_row){session->hash, session->token, left ? wall + left : 0},
                    wall);
    struct buffer *data = transaction_add_change(transaction, CHANGE_SESSION);
    buffer_add(data, &session->hash, sizeof session->hash);
    pack_number(data, (uint64_t)session->token);
    pack_number(data, (uint64_t)left);
    return NO_PROBLEM;
}

static void load_row(void *context, const struct session_row *row)
{
    struct sessions *sessions = context;
    const struct instant now = store_now(sessions->store);
    if (row->ends_at > now.wall)
        put(sessions,
            &(struct session_slot){row->hash, row->token, now.steady + row->ends_at - now.wall});
}

static struct problem load(void *sessions, struct transaction *transaction)
{
    db_sessions_each(transaction->db, load_row, sessions);
    return NO_PROBLEM;
}

struct problem sessions_open(struct store *store, struct sessions **opened)
{
    struct sessions *sessions = *opened = memory_alloc(1, sizeof *sessions);
    sessions->store = store;
    pthread_mutex_init(&sessions->lock, NULL);
    if (store_is_shared(store))
        TRY(store_read_here(store, load, sessions));
    store_subscribe(store, CHANGE_SESSION, apply_change, sessions);
    return NO_PROBLEM;
}

void sessions_close(struct sessions *sessions)
{
    if (!sessions)
        return;
    pthread_mutex_destroy(&sessions->lock);
    free(sessions);
}

static struct digest derive(const struct session *session, const char *purpose)
{
    struct digest key;
    crypto_generichash(key.bytes, sizeof key.bytes, (const uint8_t *)purpose, strlen(purpose),
                       (const uint8_t *)session->secret, SESSION_SECRET_SIZE - 1);
    return key;
}

static struct session session_of(struct span secret, int64_t token)
{
    struct session session = {.token = token};
    span_copy(secret, session.secret, sizeof session.secret);
    const struct digest form_key = derive(&session, "form key");
    digest_format(&form_key, session.form_key);
    return session;
}

struct session sessions_start(struct sessions *sessions, int64_t token, struct instant now)
{
    struct digest random;
    char secret[SESSION_SECRET_SIZE];
    randombytes_buf(&random, sizeof random);
    digest_format(&random, secret);
    struct session_slot slot = {hash_of(span_of(secret)), token, now.steady + SESSION_LIFETIME};
    put(sessions, &slot);
    if (store_is_shared(sessions->store))
        store_run(sessions->store, write_session, &slot);
    return session_of(span_of(secret), token);
}

bool sessions_secret_equals(const char secret[SESSION_SECRET_SIZE], struct span given)
{
    return given.length == SESSION_SECRET_SIZE - 1 &&
           sodium_memcmp(secret, given.data, given.length) == 0;
}

bool sessions_find(struct sessions *sessions, struct span secret, struct instant now,
                   struct session *session)
{
    const struct digest hash = hash_of(secret);
    int64_t token = 0;
    pthread_mutex_lock(&sessions->lock);
    for (size_t i = 0; i < MAX_SESSIONS; i++)
        if (sessions->slots[i].ends > now.steady && digest_equal(&sessions->slots[i].hash, &hash))
            token = sessions->slots[i].token;
    pthread_mutex_unlock(&sessions->lock);
    if (token)
        *session = session_of(secret, token);
    return token != 0;
}

struct session_ending {
    struct session_slot slot;
    struct job job;
    struct completion stored;
    struct completion *completion;
};

static void finish_ending(struct completion *stored)
{
    completion_finish(CONTAINER_OF(stored, struct session_ending, stored)->completion, NO_PROBLEM);
}

void sessions_end(struct sessions *sessions, const struct session *session, struct arena *arena,
                  struct completion *completion)
{
    struct session_ending *ending = arena_alloc(arena, 1, sizeof *ending);
    *ending = (struct session_ending){{hash_of(span_of(session->secret))},
                                      {write_session, &ending->slot, &ending->stored},
                                      {.done = finish_ending},
                                      completion};
    put(sessions, &ending->slot);
    if (store_is_shared(sessions->store))
        store_submit(sessions->store, &ending->job);
    else
        finish_ending(&ending->stored);
}

/* A sealed text is a nonce and a secret box, in hexadecimal. */
enum {
    SEAL_BYTES = crypto_secretbox_NONCEBYTES + crypto_secretbox_MACBYTES,
};

const char *sessions_seal(const struct session *session, const char *text, struct arena *arena)
{
    if (!text)
        return NULL;
    const struct digest key = derive(session, "seal");
    uint8_t *bytes = arena_alloc(arena, SEAL_BYTES + strlen(text), 1);
    randombytes_buf(bytes, crypto_secretbox_NONCEBYTES);
    crypto_secretbox_easy(bytes + crypto_secretbox_NONCEBYTES, (const uint8_t *)text, strlen(text),
                          bytes, key.bytes);
    return hex_text(arena, bytes, SEAL_BYTES + strlen(text));
}

const char *sessions_unseal(const struct session *session, const char *sealed, struct arena *arena)
{
    const size_t size = sealed ? strlen(sealed) / 2 : 0;
    if (size < SEAL_BYTES)
        return NULL;
    const struct digest key = derive(session, "seal");
    uint8_t *bytes = arena_alloc(arena, size, 1);
    uint8_t *text = arena_alloc(arena, size - SEAL_BYTES + 1, 1);
    const bool is_open =
        hex_parse(span_of(sealed), bytes, size) &&
        crypto_secretbox_open_easy(text, bytes + crypto_secretbox_NONCEBYTES,
                                   size - crypto_secretbox_NONCEBYTES, bytes, key.bytes) == 0;
    return is_open ? (const char *)text : NULL;
}
