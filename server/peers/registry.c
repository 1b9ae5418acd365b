#include "server/peers/registry.h"

#include <stdlib.h>
#include <string.h>

/* On each side. One shortcut each way is enough to keep paths short, and every further one takes
 * the place of a near contact. */
enum {
    NEAR_PER_SIDE = 13,
    FAR_PER_SIDE = 1,
};

void registry_init(struct registry *registry, const struct secret *secret, size_t version_parts)
{
    *registry = (struct registry){
        .groups = {.secret = secret, .version_parts = version_parts, .leaves = ring_new_pool()},
        .peers.item_size = sizeof(struct peer)};
}

static uint64_t endpoint_of(const struct registry *registry, const struct address *address,
                            uint16_t port)
{
    uint8_t bytes[sizeof address->bytes + 2] = {(uint8_t)(port >> 8), (uint8_t)port};
    memcpy(bytes + 2, address->bytes, sizeof address->bytes);
    return secret_hash(registry->groups.secret, bytes, sizeof bytes);
}

/* Placed peers come first, by cell. The others follow by their /24 or /40, since neighbouring
 * addresses are often near each other. The hash's low bits break ties, since its high bits order
 * the far ring. */
static uint64_t near_key(const struct peer *peer, uint64_t endpoint)
{
    if (peer->cell != PLACE_NOWHERE)
        return (uint64_t)peer->cell << 42 | (endpoint & ((UINT64_C(1) << 42) - 1));
    const uint64_t network = address_network(&peer->address);
    const uint64_t prefix = address_is_ipv4(&peer->address) ? network >> 8 : network >> 24;
    return UINT64_C(1) << 63 | prefix << 23 | (endpoint & ((UINT64_C(1) << 23) - 1));
}

struct peer *registry_find(const struct registry *registry, uint64_t handle, bool ipv4)
{
    return table_pointer(&registry->by_handle[ipv4], handle);
}

void registry_prefetch(const struct registry *registry, const struct registry_entry *entry)
{
    table_prefetch(&registry->by_handle[address_is_ipv4(&entry->address)], entry->handle);
}

static struct peer *other_endpoint(const struct registry *registry, const struct peer *peer)
{
    return registry_find(registry, peer->handle, !address_is_ipv4(&peer->address));
}

static void set_counted(struct peer *peer, bool counted)
{
    const int change = counted - (int)peer->counted;
    peer->counted = counted;
    peer->version_group->group->peers += change;
    table_add(&peer->version_group->countries, peer->country, change);
    table_add(&peer->version_group->total->countries, peer->country, change);
}

static struct family *family_of(const struct peer *peer)
{
    return &peer->version_group->group->families[address_is_ipv4(&peer->address)];
}

/* Takes over one hold on the version group. */
static void join_group(struct registry *registry, struct peer *peer,
                       struct version_group *version_group)
{
    peer->version_group = version_group;
    if (registry->has_rings) {
        const uint64_t endpoint = endpoint_of(registry, &peer->address, peer->port);
        ring_insert(&family_of(peer)->near, near_key(peer, endpoint), &peer->near);
        ring_insert(&family_of(peer)->far, endpoint, &peer->far);
    }
    set_counted(peer, !other_endpoint(registry, peer));
}

static void leave_group(struct registry *registry, struct peer *peer)
{
    if (registry->has_rings) {
        ring_remove(&family_of(peer)->near, &peer->near);
        ring_remove(&family_of(peer)->far, &peer->far);
    }
    set_counted(peer, false);
    struct peer *sibling = other_endpoint(registry, peer);
    if (sibling)
        set_counted(sibling, true);
    groups_release(&registry->groups, peer->version_group);
}

static void set_indexed(struct registry *registry, struct peer *peer, bool indexed)
{
    table_set_pointer(&registry->by_handle[address_is_ipv4(&peer->address)], peer->handle,
                      indexed ? peer : NULL);
    table_set_pointer(&registry->by_endpoint, endpoint_of(registry, &peer->address, peer->port),
                      indexed ? peer : NULL);
    table_add(&registry->per_network, address_network(&peer->address), indexed ? 1 : -1);
}

static void discard(struct registry *registry, struct peer *peer)
{
    if (!peer)
        return;
    leave_group(registry, peer);
    set_indexed(registry, peer, false);
    list_remove(&registry->by_expiry, &peer->by_expiry);
    pool_release(&registry->peers, peer);
}

static struct peer *add(struct registry *registry, struct peer *current,
                        const struct registry_entry *entry)
{
    const uint64_t endpoint = endpoint_of(registry, &entry->address, entry->port);
    table_prefetch(&registry->by_endpoint, endpoint);
    table_prefetch(&registry->per_network, address_network(&entry->address));
    struct version_group *version_group =
        groups_hold(&registry->groups, entry->channel, entry->version);
    struct peer *peer = pool_alloc(&registry->peers);
    peer->address = entry->address;
    peer->port = entry->port;
    peer->country = entry->place.country;
    peer->cell = entry->place.cell & ((1U << PLACE_CELL_BITS) - 1);
    peer->handle = entry->handle;
    discard(registry, current);
    discard(registry, table_pointer(&registry->by_endpoint, endpoint));

    /* One id is one running game, so its other endpoint follows it to a new channel or version. */
    struct peer *sibling = other_endpoint(registry, peer);
    if (sibling && sibling->version_group != version_group) {
        leave_group(registry, sibling);
        join_group(registry, sibling,
                   groups_hold(&registry->groups, entry->channel, entry->version));
    }
    set_indexed(registry, peer, true);
    join_group(registry, peer, version_group);
    return peer;
}

bool registry_is_move(const struct registry *registry, const struct peer *current,
                      const struct registry_entry *entry)
{
    return !current || current->port != entry->port || current->cell != entry->place.cell ||
           !address_equal(&current->address, &entry->address) ||
           !groups_match(&registry->groups, current->version_group->group, entry->channel,
                         entry->version);
}

int64_t registry_peers_on_network(const struct registry *registry, const struct peer *current,
                                  const struct registry_entry *entry)
{
    const uint64_t network = address_network(&entry->address);
    if ((current && address_network(&current->address) == network) ||
        table_pointer(&registry->by_endpoint, endpoint_of(registry, &entry->address, entry->port)))
        return -1;
    return (int64_t)table_number(&registry->per_network, network);
}

static struct peer *peer_at(struct link *link)
{
    return link ? CONTAINER_OF(link, struct peer, by_expiry) : NULL;
}

struct peer *registry_put(struct registry *registry, struct peer *current,
                          const struct registry_entry *entry)
{
    const bool unchanged = !registry_is_move(registry, current, entry) &&
                           current->country == entry->place.country &&
                           version_compare(&current->version_group->version, entry->version) == 0;
    struct peer *peer = unchanged ? current : add(registry, current, entry);
    peer->located = entry->located;
    /* Two threads may arrive in another order than they read the clock. The list stays sorted. */
    const struct peer *newest = peer_at(registry->by_expiry.last);
    peer->expires = newest ? MAX(entry->expires, newest->expires) : entry->expires;
    list_append(&registry->by_expiry, &peer->by_expiry);
    return peer;
}

void registry_make_rings(struct registry *registry)
{
    struct ring_insertion *all = memory_alloc(2 * registry->by_endpoint.count, sizeof *all);
    size_t count = 0;
    LIST_EACH (link, &registry->by_expiry) {
        struct peer *peer = peer_at(link);
        const uint64_t endpoint = endpoint_of(registry, &peer->address, peer->port);
        all[count++] =
            (struct ring_insertion){near_key(peer, endpoint), &family_of(peer)->near, &peer->near};
        all[count++] = (struct ring_insertion){endpoint, &family_of(peer)->far, &peer->far};
    }
    ring_insert_all(all, count);
    free(all);
    registry->has_rings = true;
}

bool registry_remove(struct registry *registry, uint64_t handle)
{
    struct peer *ipv4 = registry_find(registry, handle, true);
    struct peer *ipv6 = registry_find(registry, handle, false);
    const bool found = ipv4 || ipv6;
    discard(registry, ipv4);
    discard(registry, ipv6);
    return found;
}

bool registry_expire(struct registry *registry, int64_t steady, size_t max)
{
    for (struct peer *oldest;
         (oldest = peer_at(registry->by_expiry.first)) && oldest->expires <= steady; max--) {
        if (!max)
            return true;
        discard(registry, oldest);
    }
    return false;
}

void registry_free(struct registry *registry)
{
    table_free(&registry->by_handle[0]);
    table_free(&registry->by_handle[1]);
    table_free(&registry->by_endpoint);
    table_free(&registry->per_network);
    groups_free(&registry->groups);
    pool_free(&registry->peers);
}

size_t registry_contacts(const struct peer *peer, const struct peer *contacts[MAX_CONTACTS])
{
    const struct ring *near = &family_of(peer)->near;
    const struct ring *far = &family_of(peer)->far;
    const bool everybody = near->count <= MAX_CONTACTS + 1;

    struct ring_node *nodes[MAX_CONTACTS];
    size_t count =
        ring_neighbours(near, &peer->near, everybody ? MAX_CONTACTS / 2 : NEAR_PER_SIDE, nodes);
    for (size_t i = 0; i < count; i++) {
        contacts[i] = CONTAINER_OF(nodes[i], struct peer, near);
        /* The caller reads them all next, and in a large ring each is a cache miss. */
        memory_prefetch(contacts[i]);
    }
    const size_t far_count = everybody ? 0 : ring_neighbours(far, &peer->far, FAR_PER_SIDE, nodes);
    for (size_t i = 0; i < far_count; i++) {
        const struct peer *contact = CONTAINER_OF(nodes[i], struct peer, far);
        bool repeated = false;
        for (size_t j = 0; j < count; j++)
            repeated |= contacts[j] == contact;
        if (!repeated)
            contacts[count++] = contact;
    }
    return count;
}
