#include "server/links/sessions.h"

#include <sodium.h>
#include <stdlib.h>

void link_sessions_init(struct link_sessions *sessions, uint64_t seed)
{
    *sessions = (struct link_sessions){.by_handle.seed = seed};
    pthread_mutex_init(&sessions->lock, NULL);
}

void link_sessions_free(struct link_sessions *sessions)
{
    free(sessions->slots);
    id_index_free(&sessions->by_handle);
    pthread_mutex_destroy(&sessions->lock);
}

struct link_session *link_sessions_find(const struct link_sessions *sessions, uint64_t handle)
{
    struct id_search search = id_index_search(&sessions->by_handle, handle);
    while (id_search_next(&search))
        if (sessions->slots[search.id].handle == handle)
            return &sessions->slots[search.id];
    return NULL;
}

static uint32_t take_slot(struct link_sessions *sessions)
{
    const uint32_t reused = sessions->free_list;
    if (reused) {
        sessions->free_list = sessions->slots[reused].heard;
        return reused;
    }
    /* A large array grows by remapping, and its unused end takes no memory. */
    if (++sessions->last >= sessions->capacity) {
        sessions->capacity = MAX(2 * sessions->capacity, 64);
        sessions->slots =
            memory_resize(sessions->slots, sessions->capacity, sizeof *sessions->slots);
    }
    return sessions->last;
}

struct link_session *link_sessions_add(struct link_sessions *sessions, uint64_t handle,
                                       uint64_t key_id)
{
    pthread_mutex_lock(&sessions->lock);
    const uint32_t number = take_slot(sessions);
    struct link_session *session = &sessions->slots[number];
    *session = (struct link_session){.handle = handle, .key_id = key_id, .is_used = true};
    id_index_add(&sessions->by_handle, handle, number);
    pthread_mutex_unlock(&sessions->lock);
    return session;
}

void link_sessions_remove(struct link_sessions *sessions, struct link_session *session)
{
    const uint32_t number = link_sessions_number(sessions, session);
    pthread_mutex_lock(&sessions->lock);
    sessions->live_count -= session->is_live;
    id_index_remove(&sessions->by_handle, session->handle, number);
    sodium_memzero(session, sizeof *session);
    session->heard = sessions->free_list;
    sessions->free_list = number;
    pthread_mutex_unlock(&sessions->lock);
}

void link_sessions_set_live(struct link_sessions *sessions, struct link_session *session,
                            bool is_live)
{
    pthread_mutex_lock(&sessions->lock);
    sessions->live_count += is_live - session->is_live;
    session->is_live = is_live;
    pthread_mutex_unlock(&sessions->lock);
}

bool link_sessions_is_live(struct link_sessions *sessions, uint64_t handle, uint64_t key_id)
{
    pthread_mutex_lock(&sessions->lock);
    const struct link_session *session = link_sessions_find(sessions, handle);
    const bool is_live = session && session->is_live && session->key_id == key_id;
    pthread_mutex_unlock(&sessions->lock);
    return is_live;
}
