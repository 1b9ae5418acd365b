/* What the keeper of sessions (server/links/) asks the registry about peers with keys, and what it
 * tells it. Any thread may call. */
#pragma once

#include "server/peers/peers.h"

/* Both functions are called under the registry's lock, so they must be quick and not call back. */
struct session_keeper {
    void *context;
    bool (*is_live)(void *context, uint64_t handle, uint64_t key_id);
    void (*wake)(void *context); /* peers_take_changed_keys() has something */
};

/* A zeroed keeper ends the calls. */
void peers_set_session_keeper(struct peers *peers, struct session_keeper keeper);

/* Tells the registry this server's number, and those of all that are alive
 * (db/shared/rendezvous.h).
 */
void peers_set_rendezvous(struct peers *peers, uint16_t own, const struct rendezvous_list *alive);

/* Lets an awaited peer that has opened a session here register with any server. */
void peers_note_session(struct peers *peers, uint64_t key_id, struct instant now);

/* Returns a keyed hash that stands for a handle with one of its keys. */
uint64_t peers_key_id(const struct peers *peers, uint64_t handle, const struct public_key *key);

enum key_state {
    KEY_UNKNOWN,
    KEY_AWAITED, /* require_reachable admits the peer once it has a session and registers again */
    KEY_STALE_LIST, /* the peer is registered, and its few contacts have changed since */
    KEY_REGISTERED,
};

enum key_state peers_check_key(struct peers *peers, uint64_t handle, uint64_t key_id,
                               struct instant now);

/* Returns false if peers_check_key() would give KEY_UNKNOWN for every key of the handle. */
bool peers_may_have_key(struct peers *peers, uint64_t handle, struct instant now);

/* Returns the handles whose key_state may have changed since the last call, as the keys of a table
 * that the caller frees. The end of KEY_AWAITED is not among the changes. */
struct table peers_take_changed_keys(struct peers *peers);

struct link_party {
    uint64_t handle; /* the caller sets this */
    struct public_key key;
    bool relay_only;
    uint16_t other_rendezvous; /* the number of another server that has its session, or 0 */
};

/* Returns whether `from` may open a link to `to`, and if so fills in both. They must both have
 * keys, and `to` must be a contact of `from`, or a listed server of its channel and version line.
 */
bool peers_may_link(struct peers *peers, struct link_party *from, struct link_party *to,
                    struct instant now);
