/* The table of sessions. A peer has at most one, which stays until its lease ends, so that an old
 * HELLO is still known as a replay after the peer has fallen silent.
 *
 * Only the rendezvous's thread may call these functions, except for link_sessions_is_live(). */
#pragma once

#include "base/token_bucket.h"
#include "formats/links/cipher.h"
#include "server/index/id_index.h"

#include <pthread.h>

struct link_session {
    struct cipher cipher;
    uint64_t window[2];
    uint64_t handle;
    uint64_t key_id; /* see peers_key_id() */
    uint64_t last_hello;
    struct token_bucket relayed;
    uint32_t heard; /* in seconds on the steady clock. In a free slot, the next free one's number */
    struct endpoint endpoint;
    uint8_t local;        /* see udp_port_name_local() */
    uint8_t list_version; /* rises when the peer should fetch its contacts again */
    bool is_used;
    bool is_live;    /* the peer has shown that it receives at `endpoint`, and was heard lately */
    bool is_awaited; /* see KEY_AWAITED */
};

struct link_sessions {
    /* Other threads read the index, and `handle`, `key_id` and `is_live`, under this lock. The
     * rendezvous's thread takes it to change those, and reads without it. */
    pthread_mutex_t lock;
    struct link_session *slots; /* by number. No session has the number 0 */
    uint32_t last;              /* the highest number that has been used */
    uint32_t capacity;
    uint32_t free_list;
    struct id_index by_handle;
    _Atomic int64_t live_count;
};

void link_sessions_init(struct link_sessions *sessions, uint64_t seed);
void link_sessions_free(struct link_sessions *sessions);

/* These two return NULL if there is no such session. */
static inline struct link_session *link_sessions_get(const struct link_sessions *sessions,
                                                     uint32_t number)
{
    return number && number <= sessions->last && sessions->slots[number].is_used
               ? &sessions->slots[number]
               : NULL;
}
struct link_session *link_sessions_find(const struct link_sessions *sessions, uint64_t handle);

static inline uint32_t link_sessions_number(const struct link_sessions *sessions,
                                            const struct link_session *session)
{
    return (uint32_t)(session - sessions->slots);
}

/* Returns a zeroed session that is not live. The handle must have none. Other sessions may move. */
struct link_session *link_sessions_add(struct link_sessions *sessions, uint64_t handle,
                                       uint64_t key_id);
void link_sessions_remove(struct link_sessions *sessions, struct link_session *session);

void link_sessions_set_live(struct link_sessions *sessions, struct link_session *session,
                            bool is_live);

/* Any thread may call this. */
bool link_sessions_is_live(struct link_sessions *sessions, uint64_t handle, uint64_t key_id);
