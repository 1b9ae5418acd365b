#include "server/peers/registry.h"

#include <stdlib.h>

enum {
    /* One shortcut each way is enough to keep paths short, and every further one takes the place
     * of a near contact. */
    NEAR_PER_SIDE = 13,
    FAR_PER_SIDE = 1,

    PEER_BYTES = 160,
    KEY_AND_SESSION_BYTES = 224,
    VERSION_GROUP_BYTES = 2048, /* with a channel, a group, a total and rings of its own */
};

static uint64_t far_key(const void *secret, const void *member)
{
    return endpoints_hash_peer(secret, member);
}

/* Located peers come first, by cell. The others follow by their /24 or /40, since neighbouring
 * addresses are often near each other. The hash's low bits break ties, since its high bits order
 * the far ring. */
static uint64_t near_key(const void *secret, const void *member)
{
    const struct peer *peer = member;
    const uint64_t hash = far_key(secret, peer);
    if (peer->cell != PLACE_NOWHERE)
        return (uint64_t)peer->cell << 42 | (hash & ((UINT64_C(1) << 42) - 1));
    const uint64_t network = address_network(&peer->address);
    const uint64_t prefix = address_is_ipv4(&peer->address) ? network >> 8 : network >> 24;
    return UINT64_C(1) << 63 | prefix << 23 | (hash & ((UINT64_C(1) << 23) - 1));
}

static struct ring_pair *rings_of(const struct peer *peer)
{
    return &peer->version_group->group
                ->rings[address_is_ipv4(&peer->address)][address_is_private(&peer->address)];
}

static struct ring *near_ring(const void *peer)
{
    return &rings_of(peer)->near;
}

static struct ring *far_ring(const void *peer)
{
    return &rings_of(peer)->far;
}

void registry_init(struct registry *registry, const struct secret *secret, size_t version_parts)
{
    *registry = (struct registry){
        .groups = {.secret = secret, .version_parts = version_parts},
        .peers.item_size = sizeof(struct peer),
        .by_handle.seed = secret_hash_text(secret, "handles"),
        .leaves = ring_new_pool(),
        .near = {&registry->leaves, &registry->peers, offsetof(struct peer, near_leaf), near_key,
                 secret},
        .far = {&registry->leaves, &registry->peers, offsetof(struct peer, far_leaf), far_key,
                secret},
    };
    endpoints_init(&registry->endpoints, &registry->peers, secret);
}

void registry_free(struct registry *registry)
{
    id_index_free(&registry->by_handle);
    endpoints_free(&registry->endpoints);
    groups_free(&registry->groups);
    key_pages_free(&registry->keys);
    listing_table_free(&registry->listings);
    table_free(&registry->changed_keys);
    id_pool_free(&registry->leaves);
    id_pool_free(&registry->peers);
}

/* Like registry_peer(), for a number that is not 0. */
static struct peer *peer_at(const struct registry *registry, uint32_t number)
{
    return id_pool_item(&registry->peers, number);
}

uint32_t registry_find(const struct registry *registry, uint64_t handle, bool ipv4)
{
    struct id_search search = id_index_search(&registry->by_handle, handle);
    while (id_search_next(&search)) {
        const struct peer *peer = peer_at(registry, search.id);
        if (peer->handle == handle && address_is_ipv4(&peer->address) == ipv4)
            return search.id;
    }
    return 0;
}

uint32_t registry_find_any(const struct registry *registry, uint64_t handle)
{
    const uint32_t ipv4 = registry_find(registry, handle, true);
    return ipv4 ? ipv4 : registry_find(registry, handle, false);
}

void registry_prefetch(const struct registry *registry, const struct registry_entry *entry)
{
    id_index_prefetch(&registry->by_handle, entry->handle);
    endpoints_prefetch(&registry->endpoints, &entry->address);
}

/* Returns the number of the same handle's peer in the other address family. */
static uint32_t find_sibling(const struct registry *registry, const struct peer *peer)
{
    return registry_find(registry, peer->handle, !address_is_ipv4(&peer->address));
}

static void start_counting(struct registry *registry, struct peer *peer)
{
    peer->counted = true;
    groups_add_peer(&registry->groups, peer->version_group, peer->country);
}

static void note_change(struct registry *registry, const struct peer *peer)
{
    if (peer->has_key && registry->notes_changes)
        table_set_number(&registry->changed_keys, peer->handle, 1);
}

/* For a peer that has just entered its rings, or is about to leave them. */
static void outdate_short_lists(struct registry *registry, uint32_t number)
{
    if (!registry->keys.count || near_ring(peer_at(registry, number))->count > FEW_CONTACTS + 1)
        return;
    uint32_t contacts[MAX_CONTACTS];
    const size_t count = registry_contacts(registry, number, contacts);
    for (size_t i = 0; i < count; i++) {
        struct peer *contact = peer_at(registry, contacts[i]);
        if (!contact->list_is_stale)
            note_change(registry, contact);
        contact->list_is_stale = true;
    }
}

static void join_group(struct registry *registry, uint32_t number,
                       struct version_group *version_group)
{
    struct peer *peer = peer_at(registry, number);
    peer->version_group = groups_retain(version_group);
    if (registry->has_rings) {
        ring_insert(&registry->near, near_ring(peer), number);
        ring_insert(&registry->far, far_ring(peer), number);
        outdate_short_lists(registry, number);
    }
}

static void leave_group(struct registry *registry, uint32_t number)
{
    struct peer *peer = peer_at(registry, number);
    if (registry->has_rings) {
        outdate_short_lists(registry, number);
        ring_remove(&registry->near, near_ring(peer), number);
        ring_remove(&registry->far, far_ring(peer), number);
    }
    if (peer->counted)
        groups_remove_peer(&registry->groups, peer->version_group, peer->country);
    peer->counted = false;
    groups_release(&registry->groups, peer->version_group);
}

static void unlink_expiry(struct registry *registry, const struct peer *peer)
{
    *(peer->older ? &peer_at(registry, peer->older)->newer : &registry->oldest) = peer->newer;
    *(peer->newer ? &peer_at(registry, peer->newer)->older : &registry->newest) = peer->older;
}

static void append_expiry(struct registry *registry, uint32_t number, int64_t expires)
{
    struct peer *peer = peer_at(registry, number);
    struct peer *newest = registry_peer(registry, registry->newest);
    /* Two threads may arrive in another order than they read the clock. The list stays sorted. */
    peer->expires = newest ? MAX(expires, newest->expires) : expires;
    peer->older = registry->newest;
    peer->newer = 0;
    *(newest ? &newest->newer : &registry->oldest) = number;
    registry->newest = number;
}

void registry_discard(struct registry *registry, uint32_t number)
{
    if (!number)
        return;
    const struct peer *peer = peer_at(registry, number);
    const uint32_t sibling = peer->counted ? find_sibling(registry, peer) : 0;
    if (sibling)
        start_counting(registry, peer_at(registry, sibling));
    leave_group(registry, number);
    note_change(registry, peer);
    registry->keys.count -= peer->has_key;
    if (peer->has_listing)
        listing_table_remove(&registry->listings, peer->handle);
    id_index_remove(&registry->by_handle, peer->handle, number);
    endpoints_remove(&registry->endpoints, number);
    unlink_expiry(registry, peer);
    id_pool_release(&registry->peers, number);
}

static bool has_same_key(const struct registry *registry, uint32_t number,
                         const struct registry_entry *entry)
{
    const struct public_key *key = registry_key(registry, number);
    return peer_at(registry, number)->relay_only == entry->relay_only &&
           (key && entry->key ? public_key_equal(key, entry->key) : key == entry->key);
}

/* Adds a peer that is not yet in the order of expiry. */
static uint32_t add(struct registry *registry, const struct registry_entry *entry)
{
    if (!entry->key)
        registry_discard(registry,
                         endpoints_find(&registry->endpoints, &entry->address, entry->port));
    /* One handle is one running game. Its other peer is of an earlier run if its key differs. */
    uint32_t sibling = registry_find(registry, entry->handle, !address_is_ipv4(&entry->address));
    if (sibling && !has_same_key(registry, sibling, entry)) {
        registry_discard(registry, sibling);
        sibling = 0;
    }
    const uint32_t number = id_pool_alloc(&registry->peers);
    struct peer *peer = peer_at(registry, number);
    peer->address = entry->address;
    peer->port = entry->port;
    peer->country = entry->place.country;
    peer->cell = entry->place.cell & ((1U << PLACE_CELL_BITS) - 1);
    peer->handle = entry->handle;
    peer->has_key = entry->key != NULL;
    peer->relay_only = entry->relay_only;
    if (entry->key)
        key_pages_set(&registry->keys, number, entry->key);
    registry->keys.count += peer->has_key;

    /* Otherwise that peer follows this one to a new channel or version. */
    if (sibling && peer_at(registry, sibling)->version_group != entry->version_group) {
        leave_group(registry, sibling);
        join_group(registry, sibling, entry->version_group);
        start_counting(registry, peer_at(registry, sibling));
    }
    id_index_add(&registry->by_handle, peer->handle, number);
    endpoints_add(&registry->endpoints, number);
    join_group(registry, number, entry->version_group);
    if (!sibling)
        start_counting(registry, peer);
    return number;
}

/* The handle's latest registration decides its listing, in whichever address family. */
static void put_listing(struct registry *registry, uint32_t number, struct span listing)
{
    struct peer *peer = peer_at(registry, number);
    const struct stored_listing *before = listing_table_find(&registry->listings, peer->handle);
    if (before)
        peer_at(registry, before->peer)->has_listing = false;
    peer->has_listing = listing.length > 0;
    if (listing.length)
        listing_table_put(&registry->listings, peer->handle, number, listing);
    else if (before)
        listing_table_remove(&registry->listings, peer->handle);
}

uint32_t registry_put(struct registry *registry, uint32_t current,
                      const struct registry_entry *entry)
{
    const struct peer *peer = registry_peer(registry, current);
    if (peer && peer_is_at(peer, &entry->address, entry->port) && peer->cell == entry->place.cell &&
        peer->country == entry->place.country && peer->version_group == entry->version_group &&
        has_same_key(registry, current, entry)) {
        unlink_expiry(registry, peer);
    } else {
        registry_discard(registry, current);
        current = add(registry, entry);
    }
    peer_at(registry, current)->located = entry->located;
    peer_at(registry, current)->list_is_stale = false;
    if (entry->key)
        key_pages_set_rendezvous(&registry->keys, current, entry->rendezvous);
    put_listing(registry, current, entry->listing);
    append_expiry(registry, current, entry->expires);
    return current;
}

static void fill_rings(const struct registry *registry, const struct ring_order *order,
                       struct ring *(*ring_of)(const void *peer), struct ring_insertion *scratch)
{
    size_t count = 0;
    for (uint32_t number = 1; number <= registry->peers.last; number++) {
        const struct peer *peer = peer_at(registry, number);
        if (peer->version_group)
            scratch[count++] = (struct ring_insertion){order->key_of(order->context, peer), number};
    }
    ring_fill(order, scratch, count, ring_of);
}

void registry_make_rings(struct registry *registry)
{
    assert(!registry->has_rings);
    struct ring_insertion *scratch =
        memory_alloc_scattered(registry->by_handle.count, sizeof *scratch);
    fill_rings(registry, &registry->near, near_ring, scratch);
    fill_rings(registry, &registry->far, far_ring, scratch);
    free(scratch);
    registry->has_rings = true;
}

bool registry_remove(struct registry *registry, uint64_t handle)
{
    const uint32_t ipv4 = registry_find(registry, handle, true);
    const uint32_t ipv6 = registry_find(registry, handle, false);
    registry_discard(registry, ipv4);
    registry_discard(registry, ipv6);
    return ipv4 || ipv6;
}

bool registry_expire(struct registry *registry, int64_t steady, size_t max)
{
    for (; registry->oldest && peer_at(registry, registry->oldest)->expires <= steady; max--) {
        if (!max)
            return true;
        registry_discard(registry, registry->oldest);
    }
    return false;
}

int64_t registry_bytes(const struct registry *registry)
{
    return (int64_t)(registry->by_handle.count * PEER_BYTES +
                     registry->keys.count * KEY_AND_SESSION_BYTES + registry->listings.bytes +
                     registry->groups.version_groups.count * VERSION_GROUP_BYTES);
}

void registry_prefetch_contacts(const struct registry *registry, uint32_t peer)
{
    ring_prefetch(&registry->near, peer);
    ring_prefetch(&registry->far, peer);
}

size_t registry_contacts(const struct registry *registry, uint32_t peer,
                         uint32_t contacts[MAX_CONTACTS])
{
    const struct ring_pair *rings = rings_of(peer_at(registry, peer));
    const bool everybody = rings->near.count <= MAX_CONTACTS + 1;

    size_t count = ring_neighbours(&registry->near, &rings->near, peer,
                                   everybody ? MAX_CONTACTS / 2 : NEAR_PER_SIDE, contacts);
    /* The caller reads them all next, and in a large ring each is a cache miss. */
    for (size_t i = 0; i < count; i++)
        memory_prefetch(peer_at(registry, contacts[i]));
    uint32_t distant[2 * FAR_PER_SIDE];
    const size_t far_count =
        everybody ? 0 : ring_neighbours(&registry->far, &rings->far, peer, FAR_PER_SIDE, distant);
    for (size_t i = 0; i < far_count; i++) {
        bool repeated = false;
        for (size_t j = 0; j < count; j++)
            repeated |= contacts[j] == distant[i];
        if (!repeated)
            contacts[count++] = distant[i];
    }
    return count;
}
