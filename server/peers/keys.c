#include "server/peers/keys.h"

#include "server/peers/state.h"

void peers_set_session_keeper(struct peers *peers, struct session_keeper keeper)
{
    pthread_mutex_lock(&peers->lock);
    peers->sessions = keeper;
    peers->registry.notes_changes = keeper.wake != NULL;
    table_free(&peers->registry.changed_keys);
    pthread_mutex_unlock(&peers->lock);
}

void peers_set_rendezvous(struct peers *peers, uint16_t own, const struct rendezvous_list *alive)
{
    pthread_mutex_lock(&peers->lock);
    peers->own_rendezvous = own;
    table_free(&peers->live_rendezvous);
    for (size_t i = 0; i < alive->servers.count; i++)
        table_set_number(&peers->live_rendezvous, (uint64_t)alive->servers.items[i].number, 1);
    pthread_mutex_unlock(&peers->lock);
}

uint16_t peers_other_rendezvous(const struct peers *peers, uint32_t number)
{
    const struct peer *peer = registry_peer(&peers->registry, number);
    const uint16_t rendezvous =
        peer && peer->has_key ? key_pages_rendezvous(&peers->registry.keys, number) : 0;
    return rendezvous != peers->own_rendezvous && table_number(&peers->live_rendezvous, rendezvous)
               ? rendezvous
               : 0;
}

void peers_mark_reached(struct peers *peers, uint64_t key_id, int64_t steady)
{
    quota_use(&peers->reached, key_id, AWAITED_SECONDS * SECOND, steady);
}

void peers_note_session(struct peers *peers, uint64_t key_id, struct instant now)
{
    if (!store_is_shared(peers->services->store))
        return;
    pthread_mutex_lock(&peers->lock);
    if (!quota_wait(&peers->reached, key_id, 1, now.steady)) {
        peers_mark_reached(peers, key_id, now.steady);
        pack_hash(&peers->newly_reached, key_id);
    }
    pthread_mutex_unlock(&peers->lock);
}

uint64_t peers_key_id(const struct peers *peers, uint64_t handle, const struct public_key *key)
{
    uint8_t bytes[sizeof handle + sizeof *key];
    memcpy(bytes, &handle, sizeof handle);
    memcpy(bytes + sizeof handle, key, sizeof *key);
    return secret_hash(&peers->services->secret, bytes, sizeof bytes);
}

enum key_state peers_check_key(struct peers *peers, uint64_t handle, uint64_t key_id,
                               struct instant now)
{
    const struct registry *registry = &peers->registry;
    peers_lock(peers, now);
    const uint32_t number = registry_find_any(registry, handle);
    const struct public_key *key = number ? registry_key(registry, number) : NULL;
    enum key_state state = KEY_UNKNOWN;
    if (key && peers_key_id(peers, handle, key) == key_id)
        state = registry_peer(registry, number)->list_is_stale ? KEY_STALE_LIST : KEY_REGISTERED;
    else if (quota_wait(&peers->awaited, handle, 1, now.steady))
        state = KEY_AWAITED;
    peers_unlock(peers);
    return state;
}

bool peers_may_have_key(struct peers *peers, uint64_t handle, struct instant now)
{
    peers_lock(peers, now);
    const struct peer *peer =
        registry_peer(&peers->registry, registry_find_any(&peers->registry, handle));
    const bool may = (peer && peer->has_key) || quota_wait(&peers->awaited, handle, 1, now.steady);
    peers_unlock(peers);
    return may;
}

struct table peers_take_changed_keys(struct peers *peers)
{
    pthread_mutex_lock(&peers->lock);
    const struct table changed = peers->registry.changed_keys;
    peers->registry.changed_keys = (struct table){0};
    pthread_mutex_unlock(&peers->lock);
    return changed;
}

static bool has_contact(const struct registry *registry, uint64_t handle, bool ipv4, uint64_t other)
{
    const uint32_t number = registry_find(registry, handle, ipv4);
    uint32_t contacts[MAX_CONTACTS];
    const size_t count = number ? registry_contacts(registry, number, contacts) : 0;
    for (size_t i = 0; i < count; i++)
        if (registry_peer(registry, contacts[i])->handle == other)
            return true;
    return false;
}

/* Returns the party's group, or NULL if it is not registered with a key. */
static const struct line_group *fill_party(const struct peers *peers, struct link_party *party)
{
    const struct registry *registry = &peers->registry;
    const uint32_t number = registry_find_any(registry, party->handle);
    const struct peer *peer = registry_peer(registry, number);
    if (!peer || !peer->has_key)
        return NULL;
    party->key = *registry_key(registry, number);
    party->relay_only = peer->relay_only;
    party->other_rendezvous = peers_other_rendezvous(peers, number);
    return peer->version_group->group;
}

bool peers_may_link(struct peers *peers, struct link_party *from, struct link_party *to,
                    struct instant now)
{
    const struct registry *registry = &peers->registry;
    peers_lock(peers, now);
    const struct line_group *group = fill_party(peers, from);
    const bool may = group && group == fill_party(peers, to) && from->handle != to->handle &&
                     (listing_table_find(&registry->listings, to->handle) ||
                      has_contact(registry, from->handle, true, to->handle) ||
                      has_contact(registry, from->handle, false, to->handle));
    peers_unlock(peers);
    return may;
}
